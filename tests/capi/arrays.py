"""Uses PyOpenCL's arrays, generated kernels and cache of binaries, and compares the results with NumPy's."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl.scan import InclusiveScanKernel

context = cl.create_some_context(interactive=False)
assert context.devices[0].platform.name == "webcl-wgpu"
queue = cl.CommandQueue(context)

numbers = np.arange(5000, dtype=np.int32) % 17
on_device = cl_array.to_device(queue, numbers)
np.testing.assert_array_equal((3 * on_device + 1).get(), 3 * numbers + 1)
assert cl_array.dot(on_device, on_device).get() == numbers @ numbers

InclusiveScanKernel(context, np.int32, "a + b", neutral="0")(on_device)
np.testing.assert_array_equal(on_device.get(), np.cumsum(numbers))

print("ok")
