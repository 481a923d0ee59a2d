core_sources += files(
)
