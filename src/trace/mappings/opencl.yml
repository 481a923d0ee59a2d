# OpenCL. The comments in cl.h already tie most constants to their types.
enums:
  status: [CL_SUCCESS, CL_DEVICE_NOT_FOUND, CL_DEVICE_NOT_AVAILABLE, CL_COMPILER_NOT_AVAILABLE,
           CL_OUT_OF_*, CL_PROFILING_INFO_NOT_AVAILABLE, CL_MEM_COPY_OVERLAP, CL_IMAGE_FORMAT_MISMATCH,
           CL_IMAGE_FORMAT_NOT_SUPPORTED, CL_*_FAILURE, CL_MISALIGNED_SUB_BUFFER_OFFSET,
           CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_LINKER_NOT_AVAILABLE,
           CL_DEVICE_PARTITION_FAILED, CL_KERNEL_ARG_INFO_NOT_AVAILABLE, CL_INVALID_*,
           CL_MAX_SIZE_RESTRICTION_EXCEEDED, CL_PLATFORM_NOT_FOUND_KHR]
  execution: [CL_COMPLETE, CL_RUNNING, CL_SUBMITTED, CL_QUEUED]
  buffer_create_type: CL_BUFFER_CREATE_TYPE_*

flags:
  queue_properties: [CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE,
                     CL_QUEUE_ON_DEVICE, CL_QUEUE_ON_DEVICE_DEFAULT]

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

functions:
  # Where the program keeps its own data depends on what the driver's threads have allocated.
  cl*:
    host_ptr: buffer
    ptr: buffer
    param_value: buffer
    arg_value: buffer
    args: buffer
    properties: buffer
    image_format: buffer
    image_formats: buffer
    image_desc: buffer
    buffer_create_info: buffer
    user_data: buffer
    il: buffer
    strings: buffer
    binaries: buffer
    svm_pointers: buffer
    fill_color: buffer
    pattern: bytes(pattern_size)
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
    event_list: in(num_events)
    event_wait_list: in(num_events_in_wait_list)
    execution_status: execution
    command_exec_callback_type: execution
  clCreate* clClone* clLinkProgram clSVMAlloc clEnqueueMap*: {return: new}
  clEnqueue*: {event: out new}
  clCreateCommandQueue clSetCommandQueueProperty: {properties: queue_properties}
  clGetPlatformIDs: {platforms: out(num_entries)}
  clGetDeviceIDs: {devices: out(num_entries)}
  clCreateSubDevices: {out_devices: out new(num_devices)}
  clCreateKernelsInProgram: {kernels: out new(num_kernels)}
  clCreateProgramWithBinary: {lengths: in(num_devices), binary_status: out(num_devices)}
