# The extensions of OpenCL in cl_ext.h and cl_egl.h. It adds to the choices in opencl.yml.
enums:
  priority: CL_QUEUE_PRIORITY_HIGH_KHR..CL_QUEUE_PRIORITY_LOW_KHR
  throttle: CL_QUEUE_THROTTLE_HIGH_KHR..CL_QUEUE_THROTTLE_LOW_KHR
  memory_handle_type: CL_EXTERNAL_MEMORY_HANDLE_*
  semaphore_handle_type: CL_SEMAPHORE_HANDLE_*
  semaphore_type: CL_SEMAPHORE_TYPE_BINARY_KHR
  termination_reason: CL_COMMAND_TERMINATION_*_ARM
  import_type: CL_IMPORT_TYPE_*_ARM
  partition_type_ext: CL_DEVICE_PARTITION_EQUALLY_EXT..CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT
  affinity_ext: CL_AFFINITY_DOMAIN_*_EXT
  motion_estimation_version: CL_ME_VERSION_*
  avc_version: CL_AVC_ME_VERSION_*
  accelerator_type: CL_ACCELERATOR_TYPE_MOTION_ESTIMATION_INTEL

flags:
  command_buffer_flags: [CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR]
  svm_capabilities_arm: CL_DEVICE_SVM_COARSE_GRAIN_BUFFER_ARM..CL_DEVICE_SVM_ATOMICS_ARM
  scheduling_controls:
    CL_DEVICE_SCHEDULING_KERNEL_BATCHING_ARM..CL_DEVICE_SCHEDULING_COMPUTE_UNIT_BATCH_QUEUE_SIZE_ARM
  termination_capabilities:
    CL_DEVICE_CONTROLLED_TERMINATION_SUCCESS_ARM..CL_DEVICE_CONTROLLED_TERMINATION_QUERY_ARM
  diagnostics_level: CL_CONTEXT_DIAGNOSTICS_LEVEL_*
  alloc_flags_img: CL_MEM_ALLOC_RELAX_REQUIREMENTS_IMG
  dot_product: CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_*

types:
  cl_version_khr: hex
  cl_command_buffer_flags_khr: command_buffer_flags
  cl_external_memory_handle_type_khr: memory_handle_type
  cl_external_semaphore_handle_type_khr: semaphore_handle_type
  cl_semaphore_type_khr: semaphore_type
  cl_accelerator_type_intel: accelerator_type
  cl_svm_mem_flags_arm: mem_flags

choices:
  context_property:
    CL_CONTEXT_TERMINATE_KHR CL_CONTEXT_OFFLINE_DEVICES_AMD: as cl_bool
    CL_CONTEXT_MEMORY_INITIALIZE_KHR: hex as cl_bitfield
    CL_PRINTF_CALLBACK_ARM: handle function as void *
    CL_PRINTF_BUFFERSIZE_ARM: as size_t
    CL_CONTEXT_SHOW_DIAGNOSTICS_INTEL: diagnostics_level as cl_uint
  queue_property:
    CL_QUEUE_PRIORITY_KHR: priority as cl_uint
    CL_QUEUE_THROTTLE_KHR: throttle as cl_uint
    CL_QUEUE_JOB_SLOT_ARM CL_QUEUE_FAMILY_INTEL CL_QUEUE_INDEX_INTEL: as cl_uint
    CL_QUEUE_COMPUTE_UNIT_LIMIT_ARM: as cl_uint
    CL_QUEUE_KERNEL_BATCHING_ARM CL_QUEUE_DEFERRED_FLUSH_ARM: as cl_bool
  partition_property:
    CL_DEVICE_PARTITION_EQUALLY_EXT: as cl_uint
    CL_DEVICE_PARTITION_BY_COUNTS_EXT: inline until 0 as intptr_t
    CL_DEVICE_PARTITION_BY_NAMES_*: inline until -1 as intptr_t
    CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT: affinity_ext
  mem_property:
    CL_DEVICE_HANDLE_LIST_KHR: inline until 0 as cl_device_id
    CL_EXTERNAL_MEMORY_HANDLE_*: handle as void *
    CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR: as int
    CL_MEM_ALLOC_FLAGS_IMG: alloc_flags_img
    CL_MEM_ALLOC_FLAGS_INTEL: as cl_mem_alloc_flags_intel
    CL_MEM_ALLOC_BUFFER_LOCATION_INTEL CL_MEM_CHANNEL_INTEL: as cl_uint
    CL_MEM_FLAGS: as cl_mem_flags
    CL_EGL_YUV_PLANE_INTEL: as int
  semaphore_property:
    CL_SEMAPHORE_TYPE_KHR: as cl_semaphore_type_khr
    CL_DEVICE_HANDLE_LIST_KHR: inline until 0 as cl_device_id
    CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: inline semaphore_handle_type until 0 as cl_ulong
    CL_SEMAPHORE_HANDLE_*: handle as void *
    CL_SEMAPHORE_HANDLE_*_FD_KHR: as int
  import_property:
    CL_IMPORT_TYPE_ARM: import_type
    CL_IMPORT_TYPE_PROTECTED_ARM CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM: as cl_bool
    CL_IMPORT_ANDROID_HARDWARE_BUFFER_*_INDEX_ARM: as cl_uint
  command_buffer_property:
    CL_COMMAND_BUFFER_FLAGS_KHR: as cl_command_buffer_flags_khr
  dispatch_property:
    CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR: as cl_mutable_dispatch_fields_khr

  platform_info:
    CL_PLATFORM_ICD_SUFFIX_KHR: string
    CL_PLATFORM_NUMERIC_VERSION_KHR: as cl_version_khr *
    CL_PLATFORM_EXTENSIONS_WITH_VERSION_KHR: list as cl_name_version_khr *
    CL_PLATFORM_EXTERNAL_MEMORY_*_TYPES_KHR: list as cl_external_memory_handle_type_khr *
    CL_PLATFORM_SEMAPHORE_*_HANDLE_TYPES_KHR: list as cl_external_semaphore_handle_type_khr *
    CL_PLATFORM_SEMAPHORE_TYPES_KHR: list as cl_semaphore_type_khr *

  device_info:
    CL_DEVICE_IL_VERSION_KHR CL_DEVICE_SPIR_VERSIONS CL_DEVICE_BOARD_NAME_AMD: string
    ? CL_DEVICE_IMAGE_*_ALIGNMENT_KHR CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR CL_DEVICE_NODE_MASK_KHR
      CL_DEVICE_REFERENCE_COUNT_EXT CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT
      CL_DEVICE_COMPUTE_CAPABILITY_*_NV CL_DEVICE_REGISTERS_PER_BLOCK_NV CL_DEVICE_WARP_SIZE_NV
      CL_DEVICE_SIMD_*_AMD CL_DEVICE_WAVEFRONT_WIDTH_AMD CL_DEVICE_GLOBAL_MEM_CHANNEL*_AMD
      CL_DEVICE_LOCAL_MEM_*_AMD CL_DEVICE_GFXIP_*_AMD CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD
      CL_DEVICE_PCIE_ID_AMD CL_DEVICE_JOB_SLOTS_ARM CL_DEVICE_MAX_WARP_COUNT_ARM
      CL_DEVICE_ID_INTEL CL_DEVICE_NUM_*_INTEL
    : as cl_uint *
    ? CL_DEVICE_*_WORK_GROUP_SIZE_AMD CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD
      CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM CL_DEVICE_PAGE_SIZE_QCOM CL_DEVICE_PLANAR_YUV_*_INTEL
    : as size_t *
    ? CL_DEVICE_LUID_VALID_KHR CL_DEVICE_GPU_OVERLAP_NV CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV
      CL_DEVICE_INTEGRATED_MEMORY_NV CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD
      CL_DEVICE_AVC_ME_SUPPORTS_*_INTEL
    : as cl_bool *
    ? CL_DEVICE_*NUMERIC_VERSION_KHR CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT
      CL_DEVICE_IP_VERSION_INTEL
    : hex as cl_uint *
    CL_DEVICE_*_WITH_VERSION_KHR: list as cl_name_version_khr *
    CL_DEVICE_UUID_KHR CL_DRIVER_UUID_KHR: bytes(16)
    CL_DEVICE_LUID_KHR: bytes(8)
    CL_DEVICE_TOPOLOGY_AMD: list hex(6) as cl_uint *
    CL_DEVICE_PCI_BUS_INFO_KHR: as cl_device_pci_bus_info_khr *
    CL_DEVICE_TERMINATE_CAPABILITY_KHR CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM: hex as cl_ulong *
    CL_DEVICE_PROFILING_TIMER_OFFSET_AMD: timed as cl_ulong *
    CL_DEVICE_GLOBAL_FREE_MEMORY_AMD CL_DEVICE_SUB_GROUP_SIZES_INTEL: list as size_t *
    CL_DEVICE_SUPPORTED_REGISTER_ALLOCATIONS_ARM: list as int *
    CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL: list hex as cl_uint *
    CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR: as cl_device_command_buffer_capabilities_khr *
    CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: as cl_command_queue_properties *
    CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR: as cl_mutable_dispatch_fields_khr *
    CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR: dot_product as cl_bitfield *
    CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_*:
      as cl_device_integer_dot_product_acceleration_properties_khr *
    CL_DEVICE_EXTERNAL_MEMORY_*_TYPES_KHR: list as cl_external_memory_handle_type_khr *
    CL_DEVICE_SEMAPHORE_*_HANDLE_TYPES_KHR: list as cl_external_semaphore_handle_type_khr *
    CL_DEVICE_SEMAPHORE_TYPES_KHR: list as cl_semaphore_type_khr *
    CL_DEVICE_PARENT_DEVICE_EXT: as cl_device_id *
    CL_DEVICE_PARTITION_TYPES_EXT: list partition_type_ext as cl_ulong *
    CL_DEVICE_AFFINITY_DOMAINS_EXT: list affinity_ext as cl_ulong *
    CL_DEVICE_PARTITION_STYLE_EXT: partition_property until 0 as cl_ulong *
    CL_DEVICE_SVM_CAPABILITIES_ARM: svm_capabilities_arm as cl_bitfield *
    CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM: scheduling_controls as cl_bitfield *
    CL_DEVICE_CONTROLLED_TERMINATION_CAPABILITIES_ARM: termination_capabilities as cl_bitfield *
    CL_DEVICE_FEATURE_CAPABILITIES_INTEL: as cl_device_feature_capabilities_intel *
    CL_DEVICE_*_MEM_CAPABILITIES_INTEL: as cl_device_unified_shared_memory_capabilities_intel *
    CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL: list as cl_queue_family_properties_intel *
    CL_DEVICE_ME_VERSION_INTEL: motion_estimation_version as cl_uint *
    CL_DEVICE_AVC_ME_VERSION_INTEL: avc_version as cl_uint *

  queue_info:
    CL_QUEUE_FAMILY_INTEL CL_QUEUE_INDEX_INTEL: as cl_uint *
  image_info:
    CL_EGL_YUV_PLANE_INTEL: as int *
  kernel_info:
    CL_KERNEL_MAX_WARP_COUNT_ARM: as cl_uint *
  work_group_info:
    CL_KERNEL_SPILL_MEM_SIZE_INTEL: as cl_ulong *
  sub_group_info:
    CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: as size_t *
  event_info:
    CL_EVENT_COMMAND_TERMINATION_REASON_ARM: termination_reason as cl_uint *
  exec_info:
    ? CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_ARM CL_KERNEL_EXEC_INFO_WARP_COUNT_LIMIT_ARM
      CL_KERNEL_EXEC_INFO_COMPUTE_UNIT_MAX_QUEUED_BATCHES_ARM
    : as cl_uint *
    CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_MODIFIER_ARM: as int *
    CL_KERNEL_EXEC_INFO_INDIRECT_*_INTEL: as cl_bool *
    CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL: list as void **

  command_buffer_info:
    CL_COMMAND_BUFFER_QUEUES_KHR: list as cl_command_queue *
    CL_COMMAND_BUFFER_NUM_QUEUES_KHR CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: as cl_uint *
    CL_COMMAND_BUFFER_STATE_KHR: as cl_command_buffer_state_khr *
    CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR: command_buffer_property until 0 as cl_ulong *
  mutable_command_info:
    CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR: as cl_command_queue *
    CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR: as cl_command_buffer_khr *
    CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR: as cl_command_type *
    CL_MUTABLE_DISPATCH_PROPERTIES_ARRAY_KHR: dispatch_property until 0 as cl_ulong *
    CL_MUTABLE_DISPATCH_KERNEL_KHR: as cl_kernel *
    CL_MUTABLE_DISPATCH_DIMENSIONS_KHR: as cl_uint *
    CL_MUTABLE_DISPATCH_*_WORK_*: list as size_t *
  semaphore_info:
    CL_SEMAPHORE_CONTEXT_KHR: as cl_context *
    CL_SEMAPHORE_REFERENCE_COUNT_KHR: as cl_uint *
    CL_SEMAPHORE_PROPERTIES_KHR: semaphore_property until 0 as cl_ulong *
    CL_SEMAPHORE_PAYLOAD_KHR: as cl_ulong *
    CL_SEMAPHORE_TYPE_KHR: as cl_semaphore_type_khr *
    CL_DEVICE_HANDLE_LIST_KHR: list as cl_device_id *
  accelerator_info:
    CL_ACCELERATOR_DESCRIPTOR_INTEL: as cl_motion_estimation_desc_intel *
    CL_ACCELERATOR_REFERENCE_COUNT_INTEL: as cl_uint *
    CL_ACCELERATOR_CONTEXT_INTEL: as cl_context *
    CL_ACCELERATOR_TYPE_INTEL: as cl_accelerator_type_intel *
  allocation_info:
    CL_MEM_ALLOC_TYPE_INTEL: as cl_unified_shared_memory_type_intel *
    CL_MEM_ALLOC_BASE_PTR_INTEL: as void **
    CL_MEM_ALLOC_SIZE_INTEL: as size_t *
    CL_MEM_ALLOC_DEVICE_INTEL: as cl_device_id *
    CL_MEM_ALLOC_FLAGS_INTEL: as cl_mem_alloc_flags_intel *
    CL_MEM_ALLOC_BUFFER_LOCATION_INTEL: as cl_uint *
  image_requirement:
    CL_IMAGE_REQUIREMENTS_*_ALIGNMENT_EXT CL_IMAGE_REQUIREMENTS_SIZE_EXT: as size_t *
    CL_IMAGE_REQUIREMENTS_MAX_*: as cl_uint *
  image_pitch:
    CL_IMAGE_ROW_PITCH CL_IMAGE_SLICE_PITCH CL_IMAGE_*_ALIGNMENT_QCOM: as cl_uint *

  mutable_config:
    CL_STRUCTURE_TYPE_MUTABLE_BASE_CONFIG_KHR: as cl_mutable_base_config_khr *
    CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR: as cl_mutable_dispatch_config_khr *

structs:
  cl_mutable_base_config_khr:
    next: mutable_config(*)
    mutable_dispatch_list: in(num_mutable_dispatch)
  cl_mutable_dispatch_config_khr:
    next: mutable_config(*)
    arg_list: in(num_args)
    arg_svm_list: in(num_svm_args)
    exec_info_list: in(num_exec_infos)
    global_work_offset: in(work_dim)
    global_work_size: in(work_dim)
    local_work_size: in(work_dim)
  cl_mutable_dispatch_arg_khr: {arg_value: untyped(arg_size)}
  cl_mutable_dispatch_exec_info_khr: {param_value: in exec_info(param_name) within param_value_size}

functions:
  cl*:
    queues: in(num_queues)
    sync_point_wait_list: in(num_sync_points_in_wait_list)
    sema_objects: in(num_sema_objects)
    sema_payload_list: in(num_sema_objects)
    sema_props: semaphore_property until 0
    suggested_local_work_size: out(work_dim)
    descriptor: as cl_motion_estimation_desc_intel *
  cl*MemAllocINTEL clCreateFromEGLImageKHR clGetImageRequirementsInfoEXT:
    properties: mem_property until 0
  clCreateSubDevicesEXT: {out_devices: out new(num_entries) filled num_devices}
  clImportMemoryARM: {properties: import_property until 0}
  clCreateCommandBufferKHR: {properties: command_buffer_property until 0}
  clCommandNDRangeKernelKHR: {properties: dispatch_property until 0}
  clGetCommandBufferInfoKHR:
    param_value:
      out command_buffer_info(param_name) within param_value_size filled param_value_size_ret
  clGetMutableCommandInfoKHR:
    param_value:
      out mutable_command_info(param_name) within param_value_size filled param_value_size_ret
  clGetSemaphoreInfoKHR:
    param_value:
      out semaphore_info(param_name) within param_value_size filled param_value_size_ret
  clGetAcceleratorInfoINTEL:
    param_value:
      out accelerator_info(param_name) within param_value_size filled param_value_size_ret
  clGetMemAllocInfoINTEL:
    param_value:
      out allocation_info(param_name) within param_value_size filled param_value_size_ret
  clGetImageRequirementsInfoEXT:
    param_value:
      out image_requirement(param_name) within param_value_size filled param_value_size_ret
  clGetDeviceImageInfoQCOM:
    param_value:
      out image_pitch(param_name) within param_value_size filled param_value_size_ret
