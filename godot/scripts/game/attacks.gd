extends Node
## The party's attacks. They go where the crosshair is: there is no lock.

signal acted(kind: StringName)
signal landed(point: Vector3)

const Member := preload("member.gd")
const Party := preload("party.gd")
const Rules := preload("rules.gd")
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
	var target: Node = hit.get("collider")
	var is_in_reach := target and target.is_in_group(&"monsters") and eye.distance_to(point) <= MELEE_RANGE
	for index in party.members.size():
		var member := party.members[index]
		if not member.can_act():
			continue
		if member.cut.is_caster and member.mana >= Rules.SPELL_COST:
			member.mana -= Rules.SPELL_COST
			_fire(spells, index, point, Rules.spell_damage(member.bonus("Grey Matter")))
			_finish(member, &"cast", member.cut.spell_seconds)
		elif is_in_reach:
			LoamHealth.deal_damage(target, Rules.melee_damage(member.bonus("Muscle")), party)
			landed.emit(point)
			_finish(member, &"strike", member.cut.melee_seconds)
		else:
			_fire(bolts, index, point, Rules.shot_damage(member.bonus("Machine")))
			_finish(member, &"shoot", member.cut.shot_seconds)


func _fire(shots: LoamProjectiles3D, index: int, point: Vector3, damage: float) -> void:
	var muzzle := party.camera.global_transform * MUZZLES[index]
	shots.fire(muzzle, muzzle.direction_to(point) * SHOT_SPEED, SHOT_RANGE, damage, party)


func _finish(member: Member, kind: StringName, seconds: float) -> void:
	member.recover_from(seconds)
	acted.emit(kind)
