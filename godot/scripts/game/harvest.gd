extends Node3D
## Lays what the villagers make on the ground beside them, where it heaps up until it is picked up.

const HEAP_RADIUS := 3.0

@export var village: Node3D


func _ready() -> void:
	for routine: LoamRoutine in village.find_children("", "LoamRoutine"):
		routine.yielded.connect(_lay.bind(routine.get_parent()))


func _lay(item: String, maker: Node3D) -> void:
	for heap: LoamPickup3D in get_children():
		var is_beside := heap.global_position.distance_to(maker.global_position) < HEAP_RADIUS
		if heap.item == item and is_beside and not heap.is_queued_for_deletion():
			heap.count += 1
			return
	LoamPickup3D.drop(self, item, 1, maker.to_global(Vector3(0.9, 0.0, 0.0))).auto_collect = true
