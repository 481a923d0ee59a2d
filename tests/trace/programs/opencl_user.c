// Doubles some numbers on the first OpenCL device, and makes one mistake.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>

enum { COUNT = 1024 };

static const char *source =
    "kernel void twice(global int *x, float by) { x[get_global_id(0)] *= by; }";

static void on_built(cl_program program, void *data)
{
    (void)program;
    (void)data;
}

static cl_kernel build(cl_context context, cl_device_id device)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "-w", on_built, &program);
    cl_kernel kernel = clCreateKernel(program, "twice", NULL);
    clReleaseProgram(program);
    return kernel;
}

static void use_an_image(cl_context context, cl_command_queue queue)
{
    cl_image_format format = {CL_RGBA, CL_FLOAT}, formats[200];
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, 8, 4};
    cl_uint count;
    clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE2D, 200, formats, &count);
    cl_float4 pixels[32] = {0};
    cl_mem image =
        clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &description, pixels, NULL);
    size_t origin[3] = {0}, region[] = {3, 2, 1};
    clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL);
    clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    clReleaseMemObject(image);
}

int main(void)
{
    cl_platform_id platforms[4];
    cl_device_id device;
    cl_int status;
    clGetPlatformIDs(4, platforms, NULL);
    clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    size_t sizes[8] = {0};
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);
    clGetDeviceInfo(device, CL_DEVICE_TYPE, 1, sizes, NULL);
    cl_context_properties platform[] = {CL_CONTEXT_PLATFORM, (intptr_t)platforms[0], 0};
    cl_queue_properties profiling[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_context context = clCreateContext(platform, 1, &device, NULL, NULL, &status);
    cl_command_queue queue =
        clCreateCommandQueueWithProperties(context, device, profiling, &status);
    int numbers[COUNT] = {21};
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                   sizeof numbers, NULL, &status);
    cl_kernel kernel = build(context, device);
    cl_event event;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory);
    clSetKernelArg(kernel, 1, sizeof(float), &(float){2});
    clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, &event);
    clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof numbers, numbers, 1, &event, NULL);
    clFinish(queue);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof sizes, sizes, NULL);
    use_an_image(context, queue);
    size_t corner[3] = {0}, block[] = {8, 3, 2};
    clEnqueueWriteBufferRect(queue, memory, CL_TRUE, corner, corner, block, 0, 0, 0, 0, numbers, 0,
                             NULL, NULL);
    clReleaseMemObject(NULL);
    clReleaseEvent(event);
    clReleaseKernel(kernel);
    clReleaseMemObject(memory);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    printf("%d\n", numbers[0]);
    return 0;
}
