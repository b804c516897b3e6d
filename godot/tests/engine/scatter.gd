extends "../support/case.gd"
## LoamScatter3D's items, as scripts and both physics worlds meet them.

const Props := preload("../support/props.gd")
const WOOD := Vector3(-130, 0, -350)

var terrain
var scatter


func plant(rules = []):
	terrain = add(Props.terrain())
	scatter = LoamScatter3D.new()
	scatter.rules.assign(rules)
	add(scatter, terrain)


func nearest(rule, place = WOOD):
	return scatter.find_items(place, 100, rule)[0]


## Walks a character at an item for a second, from 2.5 m away, and gives how near it came to its middle.
func closest_approach(root):
	var start = root + Vector3.RIGHT * 2.5
	var character = add(Props.character(Vector3(start.x, terrain.height_at(start.x, start.z), start.z)))
	character.max_step_height = 0
	character.desired_velocity = Vector3.LEFT * 4
	var closest = INF
	for tick in 60:
		await ticks()
		closest = minf(closest, (character.position - root).slide(Vector3.UP).length())
	character.free()
	return closest


func test_it_places_all_five_kinds_with_no_set_up():
	plant()
	for rule in 5:
		var id = nearest(rule)
		var root = scatter.get_item_transform(id).origin
		check_equal(scatter.get_item_rule(id), rule)
		check_near(root.y, terrain.height_at(root.x, root.z), 0.001)


func test_a_tree_far_from_the_camera_stops_a_character_and_a_ray_until_it_is_felled():
	plant()
	var id = nearest(0, Vector3(48, 0, -93))
	var root = scatter.get_item_transform(id).origin
	check_equal(Props.item_at(scatter, root), -1, "what a ray meets with nobody near")
	check(await closest_approach(root) > 0.6, "the character passed through")
	add(Props.camera(root))
	terrain.finish_loading()
	check_equal(Props.item_at(scatter, root), id)
	scatter.remove_item(id)
	await ticks()
	check_equal(Props.item_at(scatter, root), -1)
	check(await closest_approach(root) < 0.1, "the felled tree is still solid")
	scatter.restore_item(id)
	await ticks()
	check_equal(Props.item_at(scatter, root), id)


func test_a_felled_tree_stays_gone_in_a_new_scene():
	plant()
	var id = nearest(0)
	scatter.remove_item(id)
	var saved = var_to_bytes(scatter.removed_items)
	terrain.free()
	plant()
	check_equal(nearest(0), id)
	scatter.removed_items = bytes_to_var(saved)
	check(nearest(0) != id, "it is back")


func test_a_users_mesh_is_solid_as_its_hull_on_the_chosen_layer():
	var rule = LoamScatterRule.new()
	rule.mesh = BoxMesh.new()
	rule.mesh.size = Vector3(1, 6, 1)
	rule.collision = LoamScatterRule.COLLISION_HULL
	plant([null, rule])
	var place = scatter.get_item_transform(nearest(1, Vector3.ZERO))
	add(Props.camera(place.origin))
	scatter.collision_layer = 4
	terrain.finish_loading()
	var hit = Props.ray_down(stage, place.origin.x, place.origin.z, 4)
	check_equal(hit.collider, scatter)
	check_near(hit.position, place * Vector3(0, 3, 0), 0.01)


func test_the_quality_tier_moves_nothing():
	plant()
	var ids = scatter.find_items(WOOD, 60)
	use_quality(LoamQuality.LOW)
	check_equal(scatter.find_items(WOOD, 60), ids)


func test_the_presets_are_the_default_rules():
	plant()
	var ids = scatter.find_items(WOOD, 60)
	for preset in range(1, 6):
		scatter.rules.append(LoamScatterRule.new())
		scatter.rules[-1].preset = preset
		check_equal(scatter.rules[-1].preset, preset)
	check_equal(scatter.find_items(WOOD, 60), ids)


func test_bad_input_is_named_and_changes_nothing():
	plant([LoamScatterRule.new()])
	var id = nearest(0)
	check_logs("no item has the id 12", scatter.remove_item.bind(12))
	check_logs("radius must be", scatter.find_items.bind(WOOD, 1e6))
	check_logs("rule must be", scatter.find_items.bind(WOOD, 5, 3))
	check_logs("finite", scatter.find_items.bind(Vector3.INF, 5))
	check_logs("model must be", func(): scatter.rules[0].model = 9)
	scatter.rules[0].spacing = 0
	check_equal(check_logs("in rule 0, spacing must be", nearest.bind(0)), id)
	await ticks(2)
	check_equal(scatter.removed_items.size(), 0)
	check_logs("child of a LoamTerrain3D", add(LoamScatter3D.new()).find_items.bind(WOOD, 5))
