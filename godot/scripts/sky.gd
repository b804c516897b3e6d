extends WorldEnvironment
## A sun on the game clock, which rises in the east (+x) at 6:00 and sets at 18:00, and a moon.

## How far south (+z) of overhead the sun passes, in radians.
const TILT := 0.55
## The lights turn this many times a day. One that turned every frame would make shadows crawl.
const STEPS_A_DAY := 1440.0
const LOW_SUN := Color(1.0, 0.52, 0.26)
const HIGH_SUN := Color(1.0, 0.95, 0.86)
const NIGHT_AMBIENT := Color(0.1, 0.12, 0.26)
const DAY_AMBIENT := Color(0.3, 0.3, 0.32)

@onready var _sun: DirectionalLight3D = $Sun
@onready var _moon: DirectionalLight3D = $Moon


func _ready() -> void:
	GameClock.minute_changed.connect(_show_time)
	GameClock.time_set.connect(_show_time)
	_show_time()


func _show_time() -> void:
	var minute := GameClock.hour * 60 + GameClock.minute
	var angle := (minute / STEPS_A_DAY - 0.25) * TAU
	var to_sun := Vector3(cos(angle), sin(angle), 0.0).rotated(Vector3.RIGHT, TILT)
	_shine(_sun, to_sun, 1.7)
	_shine(_moon, -to_sun, 0.3)
	_sun.light_color = LOW_SUN.lerp(HIGH_SUN, smoothstep(0.0, 0.5, to_sun.y))
	environment.ambient_light_color = NIGHT_AMBIENT.lerp(DAY_AMBIENT, smoothstep(-0.2, 0.1, to_sun.y))
	var material := environment.sky.sky_material as ShaderMaterial
	material.set_shader_parameter(&"to_sun", to_sun)


func _shine(light: DirectionalLight3D, towards: Vector3, energy: float) -> void:
	light.basis = Basis.looking_at(-towards)
	light.light_energy = energy * smoothstep(0.0, 0.1, towards.y)
	light.visible = towards.y > 0.0
