// Java: JMH in a Maven module. Nothing is installed into the local repository, where one side's
// classes would replace the other's.
#include "base/command.h"
#include "base/text.h"
#include "config/detect/survey.h"

static const char JMH_BENCHMARK[] =
    "\\A(?=[\\s\\S]*org\\.openjdk\\.jmh)[\\s\\S]*^\\s*@([\\w.]+\\.)?Benchmark\\b";
#define AGGREGATOR BUILD_DIRECTORY ".xml"

static char *read_pom(const Survey *survey, const char *directory)
{
    g_autofree char *text = survey_read(survey, directory, "pom.xml");
    g_auto(GStrv) pieces = g_regex_split_simple("<!--.*?-->", text, G_REGEX_DOTALL, 0);
    return g_strjoinv("", pieces);
}

// The directory of the outermost pom.xml that has `module` among its modules, directly or not, or
// else `module` itself. Adds the profiles that it takes to `profiles`.
static char *find_reactor(const Survey *survey, const char *module, GPtrArray *profiles)
{
    g_autofree char *parent = survey_enclosing(survey, module, "pom.xml", NULL);
    if (!parent)
        return g_strdup(module);
    g_autofree char *pom = read_pom(survey, parent);
    g_autofree char *name = g_regex_escape_string(path_within(parent, module), -1);
    g_autofree char *listed =
        g_strdup_printf("<module>\\s*(\\./)?%s(/|/pom\\.xml)?\\s*</module>", name);
    if (!pattern_matches(listed, pom))
        return g_strdup(module);
    g_autoptr(GPtrArray) sections = pattern_capture_all("(?s)<profile>(.*?)</profile>", pom);
    for (size_t i = 0; i < sections->len; i++) {
        g_autofree char *id = pattern_capture("<id>\\s*([\\w.-]+)", sections->pdata[i]);
        if (id && pattern_matches(listed, sections->pdata[i])) {
            texts_add_once(profiles, id);
            break;
        }
    }
    return find_reactor(survey, parent, profiles);
}

// The benchmarks may be compiled only under a profile.
static void add_own_profile(const char *pom, GPtrArray *profiles)
{
    g_autoptr(GPtrArray) sections = pattern_capture_all("(?s)<profile>(.*?)</profile>", pom);
    for (size_t i = 0; i < sections->len; i++) {
        g_autofree char *id = pattern_capture("<id>\\s*([\\w.-]+)", sections->pdata[i]);
        if (id && (strstr(sections->pdata[i], "jmh-core") || pattern_matches("(?i)bench|jmh", id)))
            texts_add_once(profiles, id);
    }
}

// A module that its project does not list is built together with it through a pom.xml made for
// that.
static void add_aggregator(Survey *survey, const char *project, const char *module)
{
    g_autofree char *pom = g_markup_printf_escaped(
        "<project><modelVersion>4.0.0</modelVersion><groupId>tare</groupId><artifactId>tare</"
        "artifactId>"
        "<version>0</version><packaging>pom</packaging>"
        "<modules><module>%s</module><module>%s</module></modules></project>",
        project, module);
    g_autofree char *echo = command_line(WORDS("echo", pom));
    g_autofree char *line = g_strconcat(echo, " > " AGGREGATOR, NULL);
    survey_add_build(survey, ".", line);
    survey_remark(survey,
                  "%s is not among the modules of the project around it; check that it builds "
                  "against that project's present version",
                  module);
}

static void add_build(Survey *survey, const char *module, const char *reactor, const char *outer,
                      const GPtrArray *profiles)
{
    g_autofree char *pom = outer ? g_strdup(AGGREGATOR) : path_join(reactor, "pom.xml");
    g_auto(GStrv) words = g_strdupv((GStrv)WORDS(survey_has(survey, ".", "mvnw") ? "./mvnw" : "mvn",
                                                 "-B", "-q", "-DskipTests"));
    if (outer)
        add_aggregator(survey, outer, reactor);
    if (!g_str_equal(pom, "pom.xml"))
        strv_extend(&words, WORDS("-f", pom));
    for (size_t i = 0; i < profiles->len; i++)
        strv_extend(&words, WORDS("-P", profiles->pdata[i]));
    // Such a profile often runs them too, through the exec plugin.
    if (profiles->len > 0)
        strv_extend(&words, WORDS("-Dexec.skip"));
    if (outer || !g_str_equal(module, reactor))
        strv_extend(&words, WORDS("-pl", outer ? module : path_within(reactor, module), "-am"));
    strv_extend(&words, WORDS("package", "dependency:copy-dependencies"));
    g_autofree char *line = command_line((const char *const *)words);
    survey_add_build(survey, ".", line);
}

static gboolean add_module(void *module, G_GNUC_UNUSED void *files, void *survey)
{
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *pom = read_pom(survey, module);
    g_autofree char *reactor = find_reactor(survey, module, profiles);
    g_autofree char *outer = survey_enclosing(survey, reactor, "pom.xml", NULL);
    add_own_profile(pom, profiles);
    add_build(survey, module, reactor, outer, profiles);

    // The project's own classes come first, in case the module asks for a released version of it.
    g_autofree char *own = outer ? path_join(outer, "target/classes:") : g_strdup("");
    g_autofree char *target = path_join(module, "target");
    g_autofree char *classes = g_strdup_printf("%s%s/test-classes:%s/classes:%s/dependency/*", own,
                                               target, target, target);
    survey_add_entry(survey, "JMH", g_str_equal(module, ".") ? "jmh" : module, ".",
                     WORDS("java", "-cp", classes, "org.openjdk.jmh.Main"));
    return false;
}

void detect_maven(Survey *survey)
{
    g_autoptr(GPtrArray) files = survey_find(survey, "\\.java$", JMH_BENCHMARK);
    g_autoptr(GTree) modules = survey_group(survey, files, "pom.xml", NULL);
    g_tree_foreach(modules, add_module, survey);
    if (files->len > 0 && g_tree_nnodes(modules) == 0)
        survey_remark(survey,
                      "%s uses JMH, but not Maven; make its jar in `build`, and add "
                      "`suite: java -jar JAR`",
                      (char *)files->pdata[0]);
}
