// Doubles some numbers on the first OpenCL device, and makes one mistake.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>

enum { COUNT = 1024 };

static const char *source = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }";

static cl_kernel build(cl_context context, cl_device_id device)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "-w", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "twice", NULL);
    clReleaseProgram(program);
    return kernel;
}

int main(void)
{
    cl_platform_id platforms[4];
    cl_device_id device;
    cl_int status;
    clGetPlatformIDs(4, platforms, NULL);
    clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    int numbers[COUNT] = {21};
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                   sizeof numbers, NULL, &status);
    cl_kernel kernel = build(context, device);
    cl_event event;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory);
    clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, &event);
    clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof numbers, numbers, 1, &event, NULL);
    clFinish(queue);
    clReleaseMemObject(NULL);
    clReleaseEvent(event);
    clReleaseKernel(kernel);
    clReleaseMemObject(memory);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    printf("%d\n", numbers[0]);
    return 0;
}
