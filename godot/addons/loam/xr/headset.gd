@tool
extends RefCounted
## Starts OpenXR for a rig, or says why there is no headset.

const _DESK := preload("desk.gd")
const SETTINGS := "In the project's settings, turn on XR > OpenXR > Enabled and XR > Shaders > Enabled."

static var _has_spoken := false


static func is_set_up() -> bool:
	return (
		ProjectSettings.get_setting_with_override(&"xr/openxr/enabled")
		and ProjectSettings.get_setting_with_override(&"xr/shaders/enabled")
	)


## Godot has opened the runtime, or failed to, before any script runs.
static func start(viewport: Viewport) -> void:
	var interface := XRServer.primary_interface
	if interface and interface.is_initialized():
		viewport.use_xr = true
		# Or the monitor would set the headset's frame rate.
		DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	elif _DESK.is_needed() and not _has_spoken:
		_has_spoken = true
		var advice := "" if is_set_up() else " For a headset: " + SETTINGS
		print(
			"LoamXRRig3D: no headset was found, so the mouse and keyboard control the rig. ",
			_DESK.HELP,
			advice
		)
