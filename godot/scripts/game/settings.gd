extends RefCounted
## The player's settings, which are kept apart from the save.

const Session := preload("session.gd")
const MIN_SENSITIVITY := 0.2
const MAX_SENSITIVITY := 3.0

static var sensitivity := 1.0
static var volume := 0.8:
	set(value):
		volume = value
		AudioServer.set_bus_volume_linear(0, volume)


## Whatever is missing or unreadable stays as it is.
static func read() -> void:
	var json := JSON.new()
	var is_readable := (
		FileAccess.file_exists(_path()) and json.parse(FileAccess.get_file_as_string(_path())) == OK
	)
	var saved: Dictionary = json.data if is_readable and json.data is Dictionary else {}
	sensitivity = clampf(_number(saved, "sensitivity", sensitivity), MIN_SENSITIVITY, MAX_SENSITIVITY)
	volume = clampf(_number(saved, "volume", volume), 0.0, 1.0)
	var tier := int(_number(saved, "quality", LoamQuality.get_tier()))
	LoamQuality.set_tier(clampi(tier, LoamQuality.LOW, LoamQuality.HIGH))


static func write() -> void:
	var file := FileAccess.open(_path(), FileAccess.WRITE)
	var values := {"quality": LoamQuality.get_tier(), "sensitivity": sensitivity, "volume": volume}
	if not file or not file.store_string(JSON.stringify(values)):
		push_error("Cannot write the settings to %s." % _path())


static func _number(saved: Dictionary, key: String, otherwise: float) -> float:
	return saved[key] if saved.get(key) is float else otherwise


static func _path() -> String:
	return Session.folder.path_join("settings.json")
