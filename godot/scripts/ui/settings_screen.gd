extends Control
## Quality, sensitivity and volume. Each takes effect at once, and is written when the screen is left.

signal left

const Settings := preload("../game/settings.gd")
const TIERS: Array[String] = ["Low", "Medium", "High"]

@onready var _quality: Button = %Quality
@onready var _sensitivity: HSlider = %Sensitivity
@onready var _volume: HSlider = %Volume
@onready var _sensitivity_value: Label = %SensitivityValue
@onready var _volume_value: Label = %VolumeValue


func _ready() -> void:
	_sensitivity.min_value = Settings.MIN_SENSITIVITY
	_sensitivity.max_value = Settings.MAX_SENSITIVITY
	_show()
	_sensitivity.value_changed.connect(_take_sliders.unbind(1))
	_volume.value_changed.connect(_take_sliders.unbind(1))
	hidden.connect(Settings.write)


func _next_quality() -> void:
	LoamQuality.set_tier((LoamQuality.get_tier() + 1) % TIERS.size())
	_show()


func _take_sliders() -> void:
	Settings.sensitivity = _sensitivity.value
	Settings.volume = _volume.value
	_show()


func _show() -> void:
	_quality.text = "‹  %s  ›" % TIERS[LoamQuality.get_tier()]
	_sensitivity.set_value_no_signal(Settings.sensitivity)
	_volume.set_value_no_signal(Settings.volume)
	_sensitivity_value.text = "%.1f" % Settings.sensitivity
	_volume_value.text = "%d%%" % roundi(Settings.volume * 100.0)


func _leave() -> void:
	left.emit()
