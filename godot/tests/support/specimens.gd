extends "entity_specimens.gd"
## For each of Loam's nodes, how to set one up and how to tell that it works.
##
## A new node needs an entry in `settings()` and a `works_` method, named for its class.

const Classes := preload("classes.gd")
## These do nothing that shows without a renderer.
const DRAWN_ONLY := ["LoamDebugView3D", "LoamEntityMesh3D", "LoamGrass3D"]

## These are children of a terrain.
const ON_TERRAIN := ["LoamFish3D", "LoamScatter3D"]


## Values that are not the defaults, so that losing one shows.
func settings():
	return (
		AI_NODES
		. merged(game)
		. merged(DYNAMICS)
		. merged(stamps)
		. merged(
			{
				"LoamCharacter3D": {"jump_height": 2.0, "follow_clock": false},
				"LoamCrowd3D": {"max_speed": 6.0, "steering": LoamSteering.new()},
				"LoamDebugView3D": {"view_distance": 8.0},
				"LoamDungeon3D": {"plan": Props.hall(), "collision_layer": 2},
				"LoamEntities": {"process_priority": 3},
				"LoamEntityMesh3D": {"color_field": &"tint.colour", "cast_shadow": false},
				"LoamEntitySystem":
				{"after_stage": LoamEntitySystem.MOVEMENT, "all": PackedStringArray(["transform"])},
				"LoamFloor3D": {"storey": 1, "collision_layer": 2},
				"LoamLadder3D": {"collision_mask": 3},
				"LoamPathArea3D": {"cost": 50.0},
				"LoamPathLink3D": {"end_position": Vector3(0, 0, -9), "bidirectional": false},
				"LoamWall3D": {"doorways": PackedInt32Array([2]), "height": 3.0, "collision_layer": 2},
				"LoamFish3D": {"fish_count": 40, "pod_count": 4, "view_distance": 90.0},
				"LoamGrass3D": {"density": 100.0, "view_distance": 20.0},
				"LoamScatter3D": {"collision_layer": 2, "removed_items": PackedInt64Array([7])},
				"LoamSky3D": {"follow_clock": false, "hour": 12.0},
				"LoamTerrain3D": {"world_seed": (1 << 62) + 1, "view_distance": 64.0},
			}
		)
	)


func make(type):
	var node = ClassDB.instantiate(type)
	node.name = type
	for property in settings()[type]:
		node.set(property, settings()[type][property])
	return node


## A new parent on the stage for a node of this class.
func home_for(type):
	if type in ON_TERRAIN:
		var home = add(Props.terrain())
		home.finish_loading()
		return home
	if type.begins_with("LoamBT"):
		return add(made(LoamBehaviorTree.new(), {"auto_tick": false}), add(Node3D.new()))
	if type in ["LoamEntityMesh3D", "LoamEntitySystem"]:
		return entity_home(type in DRAWN_ONLY)
	if type not in DRAWN_ONLY:
		return add(skeleton() if type == "LoamRagdoll3D" else Node3D.new())
	var terrain = Props.terrain()
	terrain.material = Studio.material("void fragment() { ALBEDO = vec3(0.0, 0.0, 1.0); }")
	add(terrain, open_studio()).finish_loading()
	return terrain


func check_works(node, when):
	var type = node.get_class()
	for property in settings()[type]:
		if settings()[type][property] is not Resource:
			check_equal(node.get(property), settings()[type][property], "%s.%s %s" % [type, property, when])
	var props = add(Node3D.new())
	var works = (
		works_in_a_tree if type.begins_with("LoamBT") else Callable(self, "works_" + type.to_snake_case())
	)
	check(await works.call(node, props), "%s does not work %s" % [type, when])
	props.free()


func works_loam_ladder_3d(ladder, props):
	var holder = Props.box(Vector3.ZERO, Vector3(1, 8, 1), Node3D.new())
	var shape = holder.get_child(0)
	shape.reparent(ladder, false)
	holder.free()
	add(Props.ground(), props)
	var climber = add(Props.character(), props)
	climber.desired_velocity = Vector3.FORWARD * 3
	await ticks(20)
	shape.free()
	return climber.position.y > 0.5


func works_loam_path_area_3d(area, props):
	var shape = Props.with_shape(area, SphereShape3D.new()).get_child(-1)
	add(Props.ground(), props)
	var path = add(Props.character(Vector3(-4, 0, 0)), props).find_path(Vector3(4, 0, 0))
	shape.free()
	return path.size() > 2


func works_loam_path_link_3d(_link, props):
	for z in [0, -9]:
		add(Props.box(Vector3(0, -0.5, z), Vector3(3, 1, 3)), props)
	return add(Props.character(), props).is_reachable(Vector3(0, 0, -9))


func works_loam_character_3d(character, props):
	add(Props.ground(), props)
	character.teleport(Vector3(0, 0.1, 0))
	character.desired_velocity = Vector3(3, 0, 0)
	await ticks(20)
	return character.is_grounded() and absf(character.position.x - 1.0) < 0.1


func works_loam_crowd_3d(crowd, props):
	add(Props.ground(), props)
	var id = crowd.add_agent(Vector3(0, 0.1, 0))
	crowd.set_agent_goal(id, Vector3(1, 0, 0))
	await ticks(60)
	return crowd.get_agent_position(id).distance_to(Vector3(1, 0, 0)) < 0.1


func works_loam_debug_view_3d(view, _props):
	studio.camera.position = Vector3(3, view.get_parent().height_at(3, 5) + 4.0, 5)
	studio.camera.rotation.x = -1.2
	await ticks(2)
	return Studio.share(await studio.picture(), func(colour): return colour.g > 0.3) > 0.05


func works_loam_dungeon_3d(dungeon, _props):
	await ticks(2)
	return Props.ray_down(dungeon, 0, -4, 2).get("collider") == dungeon


func works_loam_fish_3d(fish, _props):
	await ticks(30)
	return fish.get_positions().size() == 40


func works_loam_floor_3d(slab, _props):
	await ticks(2)
	return Props.ray_down(slab, 1, 1, 2).get("position", Vector3.INF).distance_to(Vector3(1, 2.5, 1)) < 0.001


func works_loam_wall_3d(wall, _props):
	await ticks(2)
	var hits = [-0.5, 0.5].map(func(x): return Props.ray(wall, Vector3(x, 1, 0), Vector3(x, 1, -3), 2))
	return hits.map(func(hit): return hit.get("collider")) == [wall, null]


func works_loam_grass_3d(grass, _props):
	studio.camera.position = Vector3(3, grass.get_parent().height_at(3, 5) + 1.7, 5)
	studio.camera.rotation.x = -0.8
	return Studio.share(await studio.picture(), Studio.is_green) > 0.2


func works_loam_scatter_3d(scatter, _props):
	var id = scatter.find_items(Vector3.ZERO, 30, 0)[0]
	await ticks(30)
	return Props.item_at(scatter, scatter.get_item_transform(id).origin) == id


func works_loam_sky_3d(sky, _props):
	await ticks()
	return sky.get_sun().global_basis.z.y > 0.9 and sky.get_world_3d().environment.sky != null


func works_loam_terrain_3d(terrain, _props):
	await ticks(2)
	var hit = Props.ray_down(terrain, 3, 5)
	return hit.get("collider") == terrain and absf(hit.position.y - terrain.height_at(3, 5)) < 0.03
