extends RefCounted
## What benchmarks do about a graphics driver that runs on the CPU.


static func is_in_use() -> bool:
	return RenderingServer.get_video_adapter_type() == RenderingDevice.DEVICE_TYPE_CPU


## Its threads would otherwise take the main thread's core during the next frame, as a GPU never does.
static func let_finish() -> void:
	if is_in_use():
		var device := RenderingServer.get_rendering_device()
		var buffer := device.storage_buffer_create(4)
		device.buffer_get_data(buffer)
		device.free_rid(buffer)
