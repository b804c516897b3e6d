extends "../support/saves.gd"
## Scatter with the user's own scenes, along paths, and as real nodes.

const LEVEL := 20.0

var terrain
var scatter


## On level ground that is not a pad, with nothing but one row.
func add_row(settings, count = 1):
	terrain = add(made(Props.terrain(), {"name": "Land"}))
	terrain.flatten(Vector3.UP * LEVEL, 120)
	scatter = add(made(LoamScatter3D.new(), {"name": "Scatter", "rules": [null]}), terrain)
	var path = add(Props.row(made(LoamScatterRule.new(), settings), count), scatter)
	terrain.finish_loading()
	return path


func add_player(x):
	var player = add(made(Node3D.new(), {"position": Vector3(x, LEVEL, 3)}))
	player.add_to_group("player")
	return player


func frames(count):
	for frame in count:
		await stage.get_tree().process_frame


func ids():
	return scatter.find_items(Vector3.ZERO, 200)


func hit_through(x, y):
	return Props.ray(stage, Vector3(x, LEVEL + y, 5), Vector3(x, LEVEL + y, -5))


func test_a_scenes_own_shapes_stop_rays_and_characters_and_name_their_item():
	add_row({"scene": Props.gate_scene()}, 2)
	var walkers = [0, 1].map(func(x): return add(Props.character(Vector3(x, LEVEL, 3))))
	await each_tick(2, func(): walkers.map(func(it): it.desired_velocity = Vector3.FORWARD * 3))
	check(walkers[0].position.z < -2 and walkers[1].position.z > 0, "only the gap lets one through")
	check_equal([hit_through(0, 2.5), hit_through(0, 3.5)], [{}, {}])
	for x in [-1, 1, 5, 7]:
		var hit = hit_through(x, 2.5)
		check_equal(scatter.get_hit_item(hit.rid, hit.shape), ids()[int(x > 3)], "the item at %d" % x)


func test_a_row_follows_its_curve_and_its_node():
	var path = add_row({"scene": Props.gate_scene()}, 3)
	check_equal([ids().size(), scatter.get_item_rule(ids()[0])], [3, 1])
	path.curve.add_point(Vector3(25, 0, 0))
	check_equal(ids().size(), 5)
	path.position.z = 9
	check_near(scatter.get_item_transform(ids()[0]).origin, Vector3(0, LEVEL, 9), 0.001)
	path.free()
	check_equal(ids().size(), 0)


func test_a_scene_with_no_mesh_is_refused_and_the_scatter_stays():
	var path = add_row({"scene": Props.gate_scene()})
	path.rule.scene = Props.packed(Node3D.new())
	check_equal(check_logs("no visible MeshInstance3D", ids).size(), 1)


func test_a_scenes_items_keep_clear_of_the_presets_whose_ids_stay_good():
	terrain = add(Props.terrain())
	scatter = add(LoamScatter3D.new(), terrain)
	var before = scatter.find_items(Vector3.ZERO, 40)
	var area = made(
		LoamScatterArea3D.new(),
		{
			"rule": made(LoamScatterRule.new(), {"scene": Props.gate_scene(), "spacing": 4}),
			"curve": Props.curve([Vector3(-40, 0, -40), Vector3(40, 0, -40), Vector3(0, 0, 40)])
		}
	)
	add(area, scatter)
	var gates = scatter.find_items(Vector3.ZERO, 40, 5)
	check(gates.size() > 20, "there are %d gates" % gates.size())
	for gate in gates:
		check_equal(Array(scatter.find_items(scatter.get_item_transform(gate).origin, 0.9)), [gate])
	var after = scatter.find_items(Vector3.ZERO, 40)
	var displaced = Array(before).filter(func(id): return id not in after)
	check(displaced.size() > 10 and displaced.size() < before.size() / 2.0, "%d gave way" % displaced.size())
	check(displaced.all(func(id): return scatter.get_item_rule(id) >= 0), "an id has gone bad")


func test_an_item_is_a_node_only_while_a_player_is_near():
	var near_scene = Props.packed(Props.box(Vector3.ZERO, Vector3(1, 9, 1)))
	var players = [add_player(-50), add_player(900)]
	add_row({"scene": Props.gate_scene(), "near_scene": near_scene, "near_distance": 5}, 8)
	await frames(3)
	check_equal(scatter.get_item_node(ids()[0]), null)
	players[0].position.x = 0
	players[1].position.x = 42
	await frames(6)
	check_equal(
		Array(ids()).map(func(id): return int(scatter.get_item_node(id) != null)), [1, 0, 0, 0, 0, 0, 0, 1]
	)
	var node = scatter.get_item_node(ids()[0])
	check_equal(node.get_meta("scatter_item"), ids()[0])
	check_equal([hit_through(0, 2).collider, hit_through(1, 2)], [node, {}], "what is solid")
	players[0].position.x = -50
	await frames(70)
	check_equal([is_instance_valid(node), hit_through(1, 2).collider, ids().size()], [false, scatter, 8])


func test_freeing_an_items_node_removes_the_item_and_a_load_brings_back_just_one():
	add_player(3)
	add_row({"near_scene": load(CRATE)}, 2)
	LoamSave.register_scene(load(CRATE), "crate")
	await frames(6)
	var both = ids()
	var whole = save()
	scatter.get_item_node(both[0]).queue_free()
	var harvested = save()
	for step in [[whole, 2], [harvested, 1], [whole, 2]]:
		restore(step[0])
		await frames(6)
		var crates = stage.find_children("*", "", true, false).filter(
			func(it): return it.scene_file_path == CRATE
		)
		check_equal([ids().size(), crates.size()], [step[1], step[1]])
	scatter.remove_item(both[1])
	await frames(3)
	check_equal(scatter.get_item_node(both[1]), null)


func test_a_nodes_script_may_free_the_scatter_as_it_appears():
	var source = "extends Node3D\nfunc _ready():\n\tget_parent().get_parent().queue_free()"
	add_player(3)
	add_row({"near_scene": Props.packed(Props.script(source).new())}, 3)
	await frames(4)
	check(not is_instance_valid(scatter), "it is still there")


func test_a_node_follows_the_ground_and_outlasts_a_change_of_its_rule():
	add_player(0)
	var path = add_row({"near_scene": Props.packed(Node3D.new())})
	await frames(3)
	var node = scatter.get_item_node(ids()[0])
	terrain.sculpt(Vector3.ZERO, 8, -2)
	path.rule.color = Color.PINK
	await frames(3)
	check_equal(scatter.get_item_node(ids()[0]), node)
	check_near(node.global_position.y, LEVEL - 2, 0.01)
	path.rule.near_scene = Props.packed(Marker3D.new())
	await frames(3)
	check(scatter.get_item_node(ids()[0]) is Marker3D, "the old scene is still there")


func test_a_node_that_the_player_takes_is_saved_as_any_other():
	add_player(0)
	add_row({"near_scene": load(CRATE)})
	LoamSave.register_scene(load(CRATE), "crate")
	await frames(3)
	var whole = save()
	scatter.get_item_node(ids()[0]).reparent(stage)
	await frames(3)
	var taken = save()
	for step in [[whole, 1], [taken, 0]]:
		restore(step[0])
		await frames(3)
		var crates = stage.get_children().filter(func(it): return it.scene_file_path == CRATE)
		check_equal([ids().size(), crates.size()], [step[1], 1 - step[1]])


func test_no_id_changes_when_a_path_comes_or_goes():
	var first = add_row({"preset": LoamScatterRule.PRESET_TREES})
	scatter.rules = [LoamScatterRule.new(), LoamScatterRule.new()]
	var second = add(made(Props.row(first.rule), {"name": "Avenue", "position": Vector3(0, 0, 9)}), scatter)
	var before = [scatter.find_items(Vector3.RIGHT * 90, 60, 1), scatter.find_items(Vector3.ZERO, 20, 3)]
	check(before.all(func(it): return it.size() > 0), "this test has no items")
	first.free()
	check_equal(scatter.find_items(Vector3.ZERO, 20, 2), before[1])
	second.free()
	check_equal(scatter.find_items(Vector3.RIGHT * 90, 60, 1), before[0])
