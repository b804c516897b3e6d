extends "../support/case.gd"
## Runs every GDScript snippet in the manual, and calls each function that it defines. Any error fails.
##
## A snippet gets the nodes, variables and files that it names, from the tables here.

const Props := preload("../support/props.gd")
## The class of a page's snippets that do not say, if it is not Node3D.
const BASES := {
	"crowds": "LoamCrowd3D",
	"motion-profiles": "LoamCharacter3D",
	"pathfinding": "LoamCharacter3D",
	"server-game": "LoamClient",
	"steering": "LoamCharacter3D",
}
const NODES := {
	"AnimationPlayer": "AnimationPlayer",
	"Arc": "LoamTeleportArc3D",
	"Blast": "LoamBlast3D",
	"Boss": "LoamCharacter3D",
	"Brain": "LoamBrain3D",
	"Camera": "Camera3D",
	"Dialogue": "LoamDialogue",
	"Door": "LoamDoor3D",
	"Dungeon": "LoamDungeon3D",
	"Health": "LoamHealth",
	"Inventory": "LoamInventory",
	"Knight": "LoamCharacter3D",
	"Lasers": "LoamLaserGrid3D",
	"List": "ItemList",
	"Muzzle": "Marker3D",
	"Plate": "LoamPressurePlate3D",
	"Player": "LoamCharacter3D",
	"Ragdoll": "LoamRagdoll3D",
	"Sheet": "LoamStatSheet",
	"Shots": "LoamProjectiles3D",
	"Skeleton3D": "Skeleton3D",
	"Target": "StaticBody3D",
	"Terrain": "LoamTerrain3D",
}
const VARIABLES := {
	"attacker": "Node3D = $Boss",
	"direction": "Vector3 = Vector3.UP",
	"dungeon": "LoamDungeon3D = $Dungeon",
	"entities": "LoamEntities = get_parent()",
	"feet": "Vector3",
	"health": "float = 100.0",
	"inventory": "LoamInventory = $Inventory",
	"muzzle": "Node3D = $Muzzle",
	"player": "Node3D = $Player",
	"point": "Vector3",
	"target": "Node3D = $Target",
	"velocity": "Vector3 = Vector3.UP",
}


func matches(pattern, text):
	return RegEx.create_from_string(pattern).search_all(text).map(func(it): return it.strings[-1])


func create(type):
	var scripts = ProjectSettings.get_global_class_list().filter(func(it): return it.class == type)
	var node = load(scripts[0].path).new() if scripts else ClassDB.instantiate(type)
	if node is AnimationPlayer:
		node.add_animation_library("", AnimationLibrary.new())
		["drink", "jump"].map(func(it): node.get_animation_library("").add_animation(it, Animation.new()))
	if node is Skeleton3D:
		for bone in ["Hips", "Chest", "Head"]:
			var index = node.add_bone(bone)
			node.set_bone_parent(index, index - 1)
			node.set_bone_rest(index, Transform3D(Basis.IDENTITY, Vector3.UP * 0.5))
		node.reset_bone_poses()
	return Props.with_shape(node, SphereShape3D.new()) if node is PhysicsBody3D else node


func write_files():
	var plan = matches(r"(?s)```json\n(.*?)```", FileAccess.get_file_as_string("res://docs/first-world.md"))[0]
	DirAccess.make_dir_absolute("res://levels")
	for path in ["house.json", "levels/cellar.json"]:
		FileAccess.open("res://" + path, FileAccess.WRITE).store_string(plan)
	for name in ["crate", "level", "monster", "torch"]:
		var text = '[gd_scene format=3]\n[node name="Thing" type="Node3D"]\n'
		FileAccess.open("res://%s.tscn" % name, FileAccess.WRITE).store_string(
			text + '[node name="Kept" type="LoamPersistent" parent="."]\n' if name == "crate" else text
		)
	ResourceSaver.save(StandardMaterial3D.new(), "res://moss.tres")
	ResourceSaver.save(load("res://soldier.gd").build(), "res://soldier.scn")


func whole_script(page, code, port):
	code = code.replace("soldier.glb", "soldier.scn").replace(":7777", ":%d" % port)
	if not matches(r"(?m)^extends ", code):
		var base = BASES.get(page, "Node3D")
		var is_needed = func(name):
			return (
				(
					matches(r'(?<![\w."$])%s\b(?!:)' % name, code)
					and not matches(r"(var %s|%s:)" % [name, name], code)
					and base == "Node3D"
				)
				or name == "player" and page == "steering"
			)
		var members = VARIABLES.keys().filter(is_needed).map(
			func(it): return "@onready var %s: %s\n" % [it, VARIABLES[it]]
		)
		code = (
			"extends %s\n%s%s"
			% [
				base,
				"".join(members),
				code if matches(r"(?m)^func ", code) else "func _ready():\n" + code.indent("\t")
			]
		)
	var script = GDScript.new()
	script.source_code = code
	return script if check_equal(script.reload(), OK, "compiling " + code) else null


func argument_for(info):
	var others = {
		"LoamCharacter3D": func(): return add(create("LoamCharacter3D")),
		"Node3D": func(): return stage,
		"InputEvent": InputEventKey.new,
	}
	if info.type == TYPE_OBJECT:
		return others[info.class_name].call()
	if info.name == "hit":
		return {"collider": stage.get_child(0), "position": Vector3.FORWARD * 3, "shape": 0, "rid": RID()}
	return {"egg": {"chicks": 2}}.get(
		info.name, Vector3.FORWARD if info.type == TYPE_VECTOR3 else type_convert(0, info.type)
	)


## Under what the manual says to put it.
func home_of(node):
	if node.get_class().begins_with("LoamBT"):
		if node is not LoamBTAction:
			add(LoamBTWait.new(), node)
		var actor = add(Node3D.new())
		add(made(create("AnimationPlayer"), {"name": "AnimationPlayer"}), actor)
		return add(made(LoamBehaviorTree.new(), {"blackboard": {"health": 99.0}}), actor)
	if node is LoamScatter3D:
		return add(Props.terrain())
	return add(create("LoamCharacter3D") if node is LoamRope3D else LoamEntities.new())


func run(script):
	var node = script.new()
	if node is not Node:
		return
	for path in matches(r"\$([\w/]+)", script.source_code):
		var parent = node
		for name in path.split("/"):
			parent = (
				parent.get_node(name)
				if parent.has_node(name)
				else add(made(create(NODES[name]), {"name": name}), parent)
			)
	if node is PhysicsBody3D:
		Props.with_shape(node, SphereShape3D.new())
	add(Props.ground())
	for name in ["character", "goal"].filter(func(it): return it in node):
		node.set(name, add(made(create("LoamCharacter3D"), {"position": Vector3(5, 1, 0)})))
	var home = home_of(node)
	add(made(Node3D.new(), {"name": "Gun"}), home if node is LoamXRRig3D else stage)
	add(node, home)
	await ticks(10)
	for method in script.get_script_method_list():
		var is_own = method.name != "_ready" and "func %s(" % method.name in script.source_code
		var is_called_by_loam = method.args.any(
			func(it): return it.class_name in [&"LoamDamage", &"LoamSaveData"]
		)
		if is_instance_valid(node) and is_own and not (is_called_by_loam or home is LoamBehaviorTree):
			node.callv(method.name, method.args.map(argument_for))
	if is_instance_valid(node) and node.has_node("Health"):
		LoamHealth.deal_damage(node, 1)
	await ticks(5)


func test_each_runs_with_no_error():
	var server = TCPServer.new()
	var count = 0
	server.listen(0, "127.0.0.1")
	write_files()
	InputMap.add_action(&"fire")
	afterwards(func(): LoamSave.set_migration(Callable()))
	afterwards(tree.unload_current_scene)
	for file in Array(DirAccess.get_files_at("res://docs")).filter(func(it): return it.ends_with(".md")):
		for code in matches(
			r"(?s)```gdscript\n(.*?)```", FileAccess.get_file_as_string("res://docs/" + file)
		):
			tree.change_scene_to_file("res://level.tscn")
			await tree.scene_changed
			LoamSave.new_game()
			LoamSave.save_game("user://save.json")
			var script = whole_script(
				file.get_basename(),
				code.dedent().replace('"../support/', '"res://tests/support/'),
				server.get_local_port()
			)
			if script:
				await run(script)
			if file == "testing.md":
				await made(script.new(), {"tree": tree, "stage": stage}).call(
					script.get_script_method_list()[0].name
				)
			stage.get_children().map(func(it): it.free())
			LoamSimulation.auto_step = true
			check_equal(log_watch.messages, PackedStringArray(), "the errors of %s's\n%s" % [file, code])
			log_watch.messages.clear()
			count += 1
	check(count > 60, "it found only %d" % count)
