@tool
extends RefCounted
## Starts OpenXR for a rig, or says why there is no headset.

const _DESK := preload("desk.gd")
const SETTINGS := "In the project's settings, turn on XR > OpenXR > Enabled and XR > Shaders > Enabled."
const ACTION_MAP := "res://addons/loam/xr/action_map.tres"
## Godot 4.7's default action map leaves these out.
const _CONTROLLERS: Dictionary[String, String] = {
	"valve/index_controller": "Index",
	"htc/vive_controller": "Vive",
	"microsoft/motion_controller": "Windows Mixed Reality"
}

static var _has_spoken := false


static func is_set_up() -> bool:
	return (
		ProjectSettings.get_setting_with_override(&"xr/openxr/enabled")
		and ProjectSettings.get_setting_with_override(&"xr/shaders/enabled")
	)


## The common controllers that the project's action map has no bindings for.
static func missing_controllers() -> PackedStringArray:
	var path := str(ProjectSettings.get_setting_with_override(&"xr/openxr/default_action_map"))
	var missing := PackedStringArray()
	if ResourceLoader.exists(path):
		var map := load(path)
		for profile in _CONTROLLERS:
			if not map.call(&"find_interaction_profile", "/interaction_profiles/" + profile):
				missing.append(_CONTROLLERS[profile])
	return missing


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
