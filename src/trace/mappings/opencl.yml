# OpenCL. The comments in cl.h already tie most constants to their types.
enums:
  status: [CL_SUCCESS, CL_DEVICE_NOT_FOUND, CL_DEVICE_NOT_AVAILABLE, CL_COMPILER_NOT_AVAILABLE,
           CL_OUT_OF_*, CL_PROFILING_INFO_NOT_AVAILABLE, CL_MEM_COPY_OVERLAP, CL_IMAGE_FORMAT_MISMATCH,
           CL_IMAGE_FORMAT_NOT_SUPPORTED, CL_*_FAILURE, CL_MISALIGNED_SUB_BUFFER_OFFSET,
           CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_LINKER_NOT_AVAILABLE,
           CL_DEVICE_PARTITION_FAILED, CL_KERNEL_ARG_INFO_NOT_AVAILABLE, CL_INVALID_*,
           CL_MAX_SIZE_RESTRICTION_EXCEEDED, CL_PLATFORM_NOT_FOUND_KHR, CL_CONTEXT_TERMINATED_KHR,
           CL_INCOMPATIBLE_COMMAND_QUEUE_KHR, CL_DEVICE_PARTITION_FAILED_EXT, CL_*_NOT_ACQUIRED_*,
           CL_COMMAND_TERMINATED_ITSELF_WITH_FAILURE_ARM, CL_ACCELERATOR_TYPE_NOT_SUPPORTED_INTEL]
  execution: [CL_COMPLETE, CL_RUNNING, CL_SUBMITTED, CL_QUEUED]
  buffer_create_type: CL_BUFFER_CREATE_TYPE_*
  command_type: [CL_COMMAND_NDRANGE_KERNEL..CL_COMMAND_SVM_UNMAP, CL_COMMAND_SVM_*,
                 CL_COMMAND_*_OBJECT*, CL_COMMAND_SEMAPHORE_*, CL_COMMAND_COMMAND_BUFFER_KHR,
                 CL_COMMAND_*_INTEL, CL_COMMAND_*_IMG]
  gl_object_type: CL_GL_OBJECT_*

flags:
  mem_flags: [CL_MEM_READ_WRITE..CL_MEM_COPY_HOST_PTR, CL_MEM_HOST_*_ONLY, CL_MEM_HOST_NO_ACCESS,
              CL_MEM_SVM_*, CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_USE_*, CL_MEM_EXT_HOST_PTR_QCOM,
              CL_MEM_PROTECTED_ALLOC_ARM, CL_MEM_NO_ACCESS_INTEL,
              CL_MEM_ACCESS_FLAGS_UNRESTRICTED_INTEL, CL_MEM_FORCE_HOST_MEMORY_INTEL]
  queue_properties: [CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE,
                     CL_QUEUE_ON_DEVICE, CL_QUEUE_ON_DEVICE_DEFAULT,
                     CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL, CL_QUEUE_NO_SYNC_OPERATIONS_INTEL]

types:
  cl_platform_id: handle platform
  cl_device_id: handle device
  cl_context: handle context
  cl_command_queue: handle queue
  cl_mem: handle mem
  cl_program: handle program
  cl_kernel: handle kernel
  cl_event: handle event
  cl_sampler: handle sampler
  cl_buffer_create_type: buffer_create_type
  cl_int: status
  cl_version: hex
  cl_mem_flags: mem_flags
  cl_command_queue_properties: queue_properties
  cl_command_type: command_type
  cl_gl_object_type: gl_object_type

choices:
  # Lists of properties, where each value is as wide as its key.
  context_property:
    CL_CONTEXT_PLATFORM: as cl_platform_id
    CL_CONTEXT_INTEROP_USER_SYNC: as cl_bool
    ? CL_GL_CONTEXT_KHR CL_EGL_DISPLAY_KHR CL_GLX_DISPLAY_KHR CL_WGL_HDC_KHR CL_CGL_SHAREGROUP_KHR
    : handle as void *
  queue_property:
    CL_QUEUE_PROPERTIES: as cl_command_queue_properties
    CL_QUEUE_SIZE: as cl_uint
  sampler_property:
    CL_SAMPLER_NORMALIZED_COORDS: as cl_bool
    CL_SAMPLER_ADDRESSING_MODE: as cl_addressing_mode
    CL_SAMPLER_FILTER_MODE CL_SAMPLER_MIP_FILTER_MODE*: as cl_filter_mode
    CL_SAMPLER_LOD_*: as cl_float
  partition_property:
    CL_DEVICE_PARTITION_EQUALLY: as cl_uint
    CL_DEVICE_PARTITION_BY_COUNTS: inline until 0 as intptr_t
    CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN: as cl_device_affinity_domain
  # Only extensions define any.
  mem_property: {}

  # What a query leaves in its buffer.
  platform_info:
    CL_PLATFORM_PROFILE..CL_PLATFORM_EXTENSIONS: string
    CL_PLATFORM_HOST_TIMER_RESOLUTION: as cl_ulong *
    CL_PLATFORM_NUMERIC_VERSION: as cl_version *
    CL_PLATFORM_EXTENSIONS_WITH_VERSION: list as cl_name_version *

  device_info:
    ? CL_DEVICE_NAME CL_DEVICE_VENDOR CL_DRIVER_VERSION CL_DEVICE_PROFILE CL_DEVICE_VERSION
      CL_DEVICE_EXTENSIONS CL_DEVICE_OPENCL_C_VERSION CL_DEVICE_BUILT_IN_KERNELS
      CL_DEVICE_IL_VERSION CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED
    : string
    ? CL_DEVICE_VENDOR_ID CL_DEVICE_MAX_COMPUTE_UNITS CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS
      CL_DEVICE_*_VECTOR_WIDTH_* CL_DEVICE_MAX_CLOCK_FREQUENCY CL_DEVICE_ADDRESS_BITS
      CL_DEVICE_MAX_*_ARGS CL_DEVICE_MAX_SAMPLERS CL_DEVICE_MEM_BASE_ADDR_ALIGN
      CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE
      CL_DEVICE_PARTITION_MAX_SUB_DEVICES CL_DEVICE_REFERENCE_COUNT CL_DEVICE_*_ALIGNMENT
      CL_DEVICE_QUEUE_ON_DEVICE_*_SIZE CL_DEVICE_MAX_ON_DEVICE_* CL_DEVICE_PIPE_MAX_*
      CL_DEVICE_MAX_NUM_SUB_GROUPS
    : as cl_uint *
    ? CL_DEVICE_MAX_WORK_GROUP_SIZE CL_DEVICE_IMAGE?D_MAX_* CL_DEVICE_IMAGE_MAX_*
      CL_DEVICE_MAX_PARAMETER_SIZE CL_DEVICE_PROFILING_TIMER_RESOLUTION
      CL_DEVICE_PRINTF_BUFFER_SIZE CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE
      CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
    : as size_t *
    ? CL_DEVICE_MAX_MEM_ALLOC_SIZE CL_DEVICE_GLOBAL_MEM_CACHE_SIZE CL_DEVICE_GLOBAL_MEM_SIZE
      CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE CL_DEVICE_LOCAL_MEM_SIZE
    : as cl_ulong *
    ? CL_DEVICE_*_SUPPORT CL_DEVICE_ENDIAN_LITTLE CL_DEVICE_AVAILABLE CL_DEVICE_COMPILER_AVAILABLE
      CL_DEVICE_LINKER_AVAILABLE CL_DEVICE_HOST_UNIFIED_MEMORY
      CL_DEVICE_PREFERRED_INTEROP_USER_SYNC CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS
    : as cl_bool *
    CL_DEVICE_TYPE: as cl_device_type *
    CL_DEVICE_MAX_WORK_ITEM_SIZES: list as size_t *
    CL_DEVICE_*_FP_CONFIG: as cl_device_fp_config *
    CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: as cl_device_mem_cache_type *
    CL_DEVICE_LOCAL_MEM_TYPE: as cl_device_local_mem_type *
    CL_DEVICE_EXECUTION_CAPABILITIES: as cl_device_exec_capabilities *
    ? CL_DEVICE_QUEUE_PROPERTIES CL_DEVICE_QUEUE_ON_*_PROPERTIES
    : as cl_command_queue_properties *
    CL_DEVICE_PLATFORM: as cl_platform_id *
    CL_DEVICE_PARENT_DEVICE: as cl_device_id *
    CL_DEVICE_PARTITION_PROPERTIES: list until 0 as cl_device_partition_property *
    CL_DEVICE_PARTITION_TYPE: partition_property until 0 as cl_device_partition_property *
    CL_DEVICE_PARTITION_AFFINITY_DOMAIN: as cl_device_affinity_domain *
    CL_DEVICE_SVM_CAPABILITIES: as cl_device_svm_capabilities *
    CL_DEVICE_ATOMIC_*_CAPABILITIES: as cl_device_atomic_capabilities *
    CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES: as cl_device_device_enqueue_capabilities *
    CL_DEVICE_NUMERIC_VERSION: as cl_version *
    ? CL_DEVICE_*_WITH_VERSION CL_DEVICE_OPENCL_C_ALL_VERSIONS CL_DEVICE_OPENCL_C_FEATURES
    : list as cl_name_version *

  context_info:
    CL_CONTEXT_REFERENCE_COUNT CL_CONTEXT_NUM_DEVICES: as cl_uint *
    CL_CONTEXT_DEVICES: list as cl_device_id *
    CL_CONTEXT_PROPERTIES: context_property until 0 as cl_context_properties *

  queue_info:
    CL_QUEUE_CONTEXT: as cl_context *
    CL_QUEUE_DEVICE: as cl_device_id *
    CL_QUEUE_REFERENCE_COUNT CL_QUEUE_SIZE: as cl_uint *
    CL_QUEUE_PROPERTIES: as cl_command_queue_properties *
    CL_QUEUE_DEVICE_DEFAULT: as cl_command_queue *
    CL_QUEUE_PROPERTIES_ARRAY: queue_property until 0 as cl_queue_properties *

  mem_info:
    CL_MEM_TYPE: as cl_mem_object_type *
    CL_MEM_FLAGS: as cl_mem_flags *
    CL_MEM_SIZE CL_MEM_OFFSET: as size_t *
    CL_MEM_HOST_PTR: new handle host_memory as void **
    CL_MEM_MAP_COUNT CL_MEM_REFERENCE_COUNT: as cl_uint *
    CL_MEM_CONTEXT: as cl_context *
    CL_MEM_ASSOCIATED_MEMOBJECT: as cl_mem *
    CL_MEM_USES_SVM_POINTER*: as cl_bool *
    CL_MEM_PROPERTIES: mem_property until 0 as cl_mem_properties *

  image_info:
    CL_IMAGE_FORMAT: as cl_image_format *
    CL_IMAGE_ELEMENT_SIZE..CL_IMAGE_DEPTH CL_IMAGE_ARRAY_SIZE: as size_t *
    CL_IMAGE_BUFFER: as cl_mem *
    CL_IMAGE_NUM_*: as cl_uint *

  pipe_info:
    CL_PIPE_PACKET_SIZE CL_PIPE_MAX_PACKETS: as cl_uint *
    CL_PIPE_PROPERTIES: mem_property until 0 as cl_pipe_properties *

  sampler_info:
    CL_SAMPLER_REFERENCE_COUNT: as cl_uint *
    CL_SAMPLER_CONTEXT: as cl_context *
    CL_SAMPLER_NORMALIZED_COORDS: as cl_bool *
    CL_SAMPLER_ADDRESSING_MODE: as cl_addressing_mode *
    CL_SAMPLER_FILTER_MODE CL_SAMPLER_MIP_FILTER_MODE*: as cl_filter_mode *
    CL_SAMPLER_LOD_*: as cl_float *
    CL_SAMPLER_PROPERTIES: sampler_property until 0 as cl_sampler_properties *

  program_info:
    CL_PROGRAM_REFERENCE_COUNT CL_PROGRAM_NUM_DEVICES: as cl_uint *
    CL_PROGRAM_CONTEXT: as cl_context *
    CL_PROGRAM_DEVICES: list as cl_device_id *
    CL_PROGRAM_SOURCE CL_PROGRAM_KERNEL_NAMES: string
    CL_PROGRAM_BINARY_SIZES: list as size_t *
    CL_PROGRAM_BINARIES: list new handle binary as void **
    CL_PROGRAM_NUM_KERNELS: as size_t *
    CL_PROGRAM_IL*: buffer
    CL_PROGRAM_SCOPE_GLOBAL_*: as cl_bool *

  build_info:
    CL_PROGRAM_BUILD_STATUS: as cl_build_status *
    CL_PROGRAM_BUILD_OPTIONS CL_PROGRAM_BUILD_LOG: string
    CL_PROGRAM_BINARY_TYPE: as cl_program_binary_type *
    CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: as size_t *

  kernel_info:
    CL_KERNEL_FUNCTION_NAME CL_KERNEL_ATTRIBUTES: string
    CL_KERNEL_NUM_ARGS CL_KERNEL_REFERENCE_COUNT: as cl_uint *
    CL_KERNEL_CONTEXT: as cl_context *
    CL_KERNEL_PROGRAM: as cl_program *

  argument_info:
    CL_KERNEL_ARG_ADDRESS_QUALIFIER: as cl_kernel_arg_address_qualifier *
    CL_KERNEL_ARG_ACCESS_QUALIFIER: as cl_kernel_arg_access_qualifier *
    CL_KERNEL_ARG_TYPE_QUALIFIER: as cl_kernel_arg_type_qualifier *
    CL_KERNEL_ARG_TYPE_NAME CL_KERNEL_ARG_NAME: string

  work_group_info:
    CL_KERNEL_WORK_GROUP_SIZE CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: as size_t *
    CL_KERNEL_COMPILE_WORK_GROUP_SIZE CL_KERNEL_GLOBAL_WORK_SIZE: list(3) as size_t *
    CL_KERNEL_LOCAL_MEM_SIZE CL_KERNEL_PRIVATE_MEM_SIZE: as cl_ulong *

  sub_group_info:
    CL_KERNEL_*_FOR_NDRANGE* CL_KERNEL_*_NUM_SUB_GROUPS: as size_t *
    CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: list as size_t *

  exec_info:
    CL_KERNEL_EXEC_INFO_SVM_PTRS*: list as void **
    CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM*: as cl_bool *

  event_info:
    CL_EVENT_COMMAND_QUEUE: as cl_command_queue *
    CL_EVENT_CONTEXT: as cl_context *
    CL_EVENT_COMMAND_TYPE: as cl_command_type *
    CL_EVENT_REFERENCE_COUNT: as cl_uint *
    CL_EVENT_COMMAND_EXECUTION_STATUS: execution as cl_int *

  profiling_info:
    CL_PROFILING_COMMAND_*: timed as cl_ulong *

  gl_texture_info:
    CL_GL_TEXTURE_TARGET: hex as cl_uint *
    CL_GL_MIPMAP_LEVEL CL_GL_NUM_SAMPLES: as int *

  gl_context_info:
    CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR: as cl_device_id *
    CL_DEVICES_FOR_GL_CONTEXT_KHR: list as cl_device_id *

  sub_buffer:
    CL_BUFFER_CREATE_TYPE_REGION: as cl_buffer_region *

  # The program's memory is shown only at a moment when it is sure to hold the data.
  initial_data: {default: buffer(size), CL_MEM_COPY_HOST_PTR: data(size)}
  read_data: {default: buffer(size), CL_TRUE: out data(size)}
  image_memory:
    CL_MEM_OBJECT_IMAGE1D*: buffer pixels(image_desc->image_width)
    CL_MEM_OBJECT_IMAGE1D_ARRAY: buffer pixels(image_desc->image_width * image_desc->image_array_size)
    CL_MEM_OBJECT_IMAGE2D: buffer pixels(image_desc->image_width * image_desc->image_height)
    CL_MEM_OBJECT_IMAGE2D_ARRAY:
      buffer pixels(image_desc->image_width * image_desc->image_height * image_desc->image_array_size)
    CL_MEM_OBJECT_IMAGE3D:
      buffer pixels(image_desc->image_width * image_desc->image_height * image_desc->image_depth)

functions:
  # Where the program keeps its own data depends on what the driver's threads have allocated. So
  # each such address gets a new number, whether or not it has been seen before.
  cl*:
    user_data: new handle user_data
    args: data(cb_args)
    args_mem_loc: list new handle argument(num_mem_objects)
    il: data(length)
    binaries: list data(num_devices) each lengths
    strings: list string(count) each lengths
    header_include_names: list string(num_input_headers)
    input_headers: in(num_input_headers)
    input_programs: in(num_input_programs)
    svm_pointers: list(num_svm_pointers)
    sizes: in(num_svm_pointers)
    image_formats: out(num_entries) filled num_image_formats
    buffer_create_info: sub_buffer(buffer_create_type)
    # Four floats or four integers, as the image's format has it.
    fill_color: list untyped(4) as cl_uint *
    pattern: bytes(pattern_size)
    spec_value: untyped(spec_size)
    input_value: list within input_value_size as size_t *
    lengths: in(count)
    origin: in(3)
    src_origin: in(3)
    dst_origin: in(3)
    buffer_origin: in(3)
    host_origin: in(3)
    region: in(3)
    global_work_offset: in(work_dim)
    global_work_size: in(work_dim)
    local_work_size: in(work_dim)
    devices: in(num_devices)
    device_list: in(num_devices)
    mem_objects: in(num_mem_objects)
    mem_list: in(num_mem_objects)
    event_list: in(num_events)
    event_wait_list: in(num_events_in_wait_list)
    execution_status: execution
    command_exec_callback_type: execution
    device_timestamp: timed
    host_timestamp: timed
  clCreate* clClone* clLinkProgram clSVMAlloc clEnqueueMap*: {return: new}
  clEnqueue*: {event: out new}
  clEnqueue*Objects*: {mem_objects: in(num_objects)}
  clGetPlatformIDs clIcdGetPlatformIDsKHR: {platforms: out(num_entries) filled num_platforms}
  clGetDeviceIDs: {devices: out(num_entries) filled num_devices}
  clCreateSubDevices: {out_devices: out new(num_devices) filled num_devices_ret}
  clCreateKernelsInProgram: {kernels: out new(num_kernels) filled num_kernels_ret}
  clCreateProgramWithBinary: {lengths: in(num_devices), binary_status: out(num_devices)}

  # OpenCL does not say what type a kernel's argument has.
  clSetKernelArg: {arg_value: untyped(arg_size)}
  clCreateBuffer*: {host_ptr: initial_data(flags & CL_MEM_COPY_HOST_PTR)}
  clCreateImage clCreateImageWithProperties: {host_ptr: image_memory(image_desc->image_type)}
  clCreateImage2D: {host_ptr: buffer pixels(image_width * image_height)}
  clCreateImage3D: {host_ptr: buffer pixels(image_width * image_height * image_depth)}
  clEnqueueReadImage clEnqueueWriteImage:
    ptr: buffer pixels(region[0] * region[1] * region[2])
  clEnqueueReadBufferRect clEnqueueWriteBufferRect:
    ptr: buffer(region[0] * region[1] * region[2])
  clEnqueueWriteBuffer: {ptr: data(size)}
  clEnqueueReadBuffer: {ptr: read_data(blocking_read)}

  clCreateContext* clGetGLContextInfoKHR: {properties: context_property until 0}
  clCreateCommandQueueWithProperties*: {properties: queue_property until 0}
  clCreateSamplerWithProperties: {sampler_properties: sampler_property until 0}
  clCreateSubDevices*: {properties: partition_property until 0}
  ? clCreateBufferWithProperties* clCreateImageWithProperties clCreatePipe
  : {properties: mem_property until 0}

  clSetKernelExecInfo*: {param_value: in exec_info(param_name) within param_value_size}
  clGetPlatformInfo:
    param_value: out platform_info(param_name) within param_value_size filled param_value_size_ret
  clGetDeviceInfo:
    param_value: out device_info(param_name) within param_value_size filled param_value_size_ret
  clGetContextInfo:
    param_value: out context_info(param_name) within param_value_size filled param_value_size_ret
  clGetCommandQueueInfo:
    param_value: out queue_info(param_name) within param_value_size filled param_value_size_ret
  clGetMemObjectInfo:
    param_value: out mem_info(param_name) within param_value_size filled param_value_size_ret
  clGetImageInfo:
    param_value: out image_info(param_name) within param_value_size filled param_value_size_ret
  clGetPipeInfo:
    param_value: out pipe_info(param_name) within param_value_size filled param_value_size_ret
  clGetSamplerInfo:
    param_value: out sampler_info(param_name) within param_value_size filled param_value_size_ret
  clGetProgramInfo:
    param_value: out program_info(param_name) within param_value_size filled param_value_size_ret
  clGetProgramBuildInfo:
    param_value: out build_info(param_name) within param_value_size filled param_value_size_ret
  clGetKernelInfo:
    param_value: out kernel_info(param_name) within param_value_size filled param_value_size_ret
  clGetKernelArgInfo:
    param_value: out argument_info(param_name) within param_value_size filled param_value_size_ret
  clGetKernelWorkGroupInfo:
    param_value: out work_group_info(param_name) within param_value_size filled param_value_size_ret
  clGetKernelSubGroupInfo*:
    param_value: out sub_group_info(param_name) within param_value_size filled param_value_size_ret
  clGetEventInfo:
    param_value: out event_info(param_name) within param_value_size filled param_value_size_ret
  clGetEventProfilingInfo:
    param_value: out profiling_info(param_name) within param_value_size filled param_value_size_ret
  clGetGLTextureInfo:
    param_value: out gl_texture_info(param_name) within param_value_size filled param_value_size_ret
  clGetGLContextInfoKHR:
    param_value: out gl_context_info(param_name) within param_value_size filled param_value_size_ret
