extends "stamp_specimens.gd"
## The specimens of the nodes for entities.

const Studio := preload("studio.gd")

var studio


func open_studio():
	studio = studio if studio else add(Studio.new(Vector2i(64, 64)))
	return studio


func entity_home(is_drawn):
	var entities = add(LoamEntities.new(), open_studio() if is_drawn else stage)
	entities.define(&"tint", {&"colour": Color.GREEN})
	entities.spawn({&"transform": {&"scale": Vector3.ONE * 8}, &"tint": {}})
	return entities


func works_loam_entities(entities, _props):
	var id = entities.spawn({&"transform": {}})
	return id in entities.query([&"transform"])


func works_loam_entity_mesh_3d(_mesh, _props):
	studio.camera.transform = Transform3D(Basis.IDENTITY, Vector3(0, 0, 3))
	return Studio.share(await studio.picture(), Studio.is_green) > 0.1


func works_loam_entity_system(system, _props):
	var script = system.get_script()
	var base = script.source_code if script else "extends LoamEntitySystem\n"
	var id = system.get_entities().spawn({&"transform": {}})
	system.set_script(
		Props.script(
			base + "func _run(ids: PackedInt64Array, _delta: float) -> void: get_entities().despawn_many(ids)"
		)
	)
	await ticks(2)
	system.set_script(script)
	return not system.get_entities().is_alive(id)
