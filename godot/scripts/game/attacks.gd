extends Node
## The party's attacks. They go where the crosshair is: there is no lock.

signal acted(kind: StringName)
signal landed(point: Vector3)

const Party := preload("party.gd")
const SPELL_COST := 10.0
## In metres, and metres a second.
const AIM_RANGE := 20.0
const MELEE_RANGE := 4.0
const SHOT_RANGE := 30.0
const SHOT_SPEED := 28.0
## Where each member's shots start, from the camera: across 0.9 m, with the first two in front.
const MUZZLES: Array[Vector3] = [
	Vector3(-0.45, -0.3, -0.8),
	Vector3(-0.15, -0.3, -0.8),
	Vector3(0.15, -0.3, -0.5),
	Vector3(0.45, -0.3, -0.5)
]

@export var party: Party
@export var bolts: LoamProjectiles3D
@export var spells: LoamProjectiles3D


func _physics_process(_delta: float) -> void:
	if Input.is_action_pressed(&"attack") and LoamClock.auto_advance:
		attack()


## Each living member who has recovered casts, or else strikes, or else shoots.
func attack() -> void:
	var eye := party.camera.global_position
	var far := eye - party.camera.global_basis.z * AIM_RANGE
	var ray := PhysicsRayQueryParameters3D.create(eye, far, bolts.collision_mask, [party.get_rid()])
	var hit := party.get_world_3d().direct_space_state.intersect_ray(ray)
	var point: Vector3 = hit.get("position", far)
	var target: Node3D = hit.get("collider")
	var foe := target if LoamTeam.are_enemies(party, target) else null
	for member in party.members:
		var muzzle := party.camera.global_transform * MUZZLES[member.place]
		var velocity := muzzle.direction_to(point) * SHOT_SPEED
		if member.health.is_dead() or not member.recovery.is_ready():
			continue
		if member.cut.is_caster and member.sheet.spend(&"mana", SPELL_COST):
			spells.fire(muzzle, velocity, SHOT_RANGE, member.act("spell"), party, foe)
			acted.emit(&"cast")
		elif foe and eye.distance_to(point) <= MELEE_RANGE:
			LoamHealth.deal_damage(foe, member.act("melee"), party, &"blow", point)
			landed.emit(point)
			acted.emit(&"strike")
		else:
			bolts.fire(muzzle, velocity, SHOT_RANGE, member.act("shot"), party)
			acted.emit(&"shoot")
