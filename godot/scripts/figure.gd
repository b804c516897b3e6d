extends Node3D
## The look of a person, which swings its limbs as the character above it walks.

const RADIANS_A_METRE := 4.5

@export var colour := Color.WHITE:
	set(value):
		colour = value
		if is_node_ready():
			_dye()

## Whether its arms are at work.
var is_busy := false

var _stride := 0.0

@onready var _body: LoamCharacter3D = get_parent()
@onready var _tunic: MeshInstance3D = $Tunic
@onready var _limbs: Array[Node3D] = [$LeftLeg, $RightLeg, $RightArm, $LeftArm]


func _ready() -> void:
	_dye()


func _physics_process(delta: float) -> void:
	var speed := _body.velocity.slide(Vector3.UP).length()
	_stride += (1.0 if is_busy else minf(speed, 3.0)) * RADIANS_A_METRE * delta * minf(LoamClock.rate(), 2.0)
	for index in _limbs.size():
		var swing := sin(_stride + PI * index) * 0.5 * minf(speed, 1.0)
		_limbs[index].rotation.x = 1.0 + 0.4 * sin(_stride) if is_busy and index > 1 else swing


func _dye() -> void:
	(_tunic.material_override as ShaderMaterial).set_shader_parameter(&"albedo", colour)
