extends "../support/case.gd"
## Several viewports draw the level's world, and the level's own has no camera unless a test adds one.

const Props := preload("../support/props.gd")
const RIVER := Vector3(0, 2, -68)
const FAR := Vector3(2000, 50, 0)

var terrain: LoamTerrain3D


func add_player(place: Vector3) -> Camera3D:
	var viewport := SubViewport.new()
	add(viewport)
	return add(Props.camera(place), viewport)


func is_solid(place: Vector3) -> bool:
	return not Props.ray_down(stage, place.x, place.z).is_empty()


## Whether the terrain loads round each camera, once it has had time to drop what it does not need.
func followed(cameras: Array) -> Array:
	await ticks(2)
	terrain.finish_loading()
	return cameras.map(func(camera: Camera3D) -> bool: return is_solid(camera.position))


func fish_near(fish: LoamFish3D, place: Vector3) -> int:
	var is_near := func(at: Vector3) -> bool: return (at - place).slide(Vector3.UP).length() < 80
	return Array(fish.get_positions()).filter(is_near).size()


func far_water() -> Vector3:
	for x in range(2000, 20000, 20):
		if terrain.height_at(x, 0) < terrain.get_water_level() - 1.5:
			return Vector3(x, 2, 0)
	return Vector3.INF


func test_ground_streams_in_round_each_player_and_not_round_the_origin() -> void:
	terrain = add(Props.terrain())
	add_player(FAR)
	var second := add_player(-FAR)
	await ticks(3)
	check_equal([FAR, -FAR, Vector3.ZERO].map(is_solid), [true, true, false])
	second.get_viewport().free()
	await ticks(3)
	check_equal([FAR, -FAR].map(is_solid), [true, false])


func test_finish_loading_makes_the_scatter_solid_for_a_player_who_has_just_joined() -> void:
	terrain = add(Props.terrain())
	var scatter: LoamScatter3D = add(LoamScatter3D.new(), terrain)
	scatter.rules.append(LoamScatterRule.new())
	scatter.rules[0].preset = LoamScatterRule.PRESET_TREES
	add(Props.camera(Vector3.ZERO))
	await ticks(2)
	var id: int = scatter.find_items(FAR, 200)[0]
	var root := scatter.get_item_transform(id).origin
	add_player(root + Vector3.RIGHT * 50)
	terrain.finish_loading()
	check_equal(Props.item_at(scatter, root), id)
	check(is_solid(Vector3.ZERO), "the first player has no ground")


func test_a_viewport_that_does_not_keep_drawing_this_world_is_not_followed() -> void:
	terrain = add(Props.terrain())
	var camera := add_player(FAR)
	var viewport := camera.get_viewport()
	for change: Array in [
		[viewport, "render_target_update_mode", SubViewport.UPDATE_DISABLED],
		[viewport, "render_target_update_mode", SubViewport.UPDATE_ONCE],
		[viewport, "disable_3d", true],
		[camera, "cull_mask", 2],
	]:
		var before: Variant = change[0].get(change[1])
		change[0].set(change[1], change[2])
		check_equal(await followed([camera]), [false], "following with %s" % [change.slice(1)])
		change[0].set(change[1], before)
		check_equal(await followed([camera]), [true], "following with %s back" % change[1])
	viewport.own_world_3d = true
	check_equal(await followed([camera]), [false], "following into another world")


func test_a_second_window_is_followed_while_it_shows() -> void:
	terrain = add(Props.terrain())
	var window: Window = add(Window.new())
	var camera: Camera3D = add(Props.camera(FAR), window)
	check_equal(await followed([camera]), [true])
	window.hide()
	check_equal(await followed([camera]), [false])


func test_orthogonal_cameras_are_followed_only_while_there_is_no_other() -> void:
	terrain = add(Props.terrain())
	var cameras := [add_player(FAR), add_player(-FAR)]
	cameras[0].projection = Camera3D.PROJECTION_ORTHOGONAL
	check_equal(await followed(cameras), [false, true])
	cameras[1].projection = Camera3D.PROJECTION_ORTHOGONAL
	check_equal(await followed(cameras), [true, true])
	cameras.append(add(Props.camera(FAR * 2)))
	cameras[2].projection = Camera3D.PROJECTION_ORTHOGONAL
	check_equal(await followed(cameras), [false, false, true])


func test_the_four_largest_viewports_are_followed_besides_the_terrains_own() -> void:
	terrain = add(Props.terrain())
	var cameras := [add(Props.camera(Vector3.ZERO))]
	for index in range(1, 6):
		cameras.append(add_player(FAR * index))
	cameras[2].get_viewport().size = Vector2i(64, 64)
	check_equal(await followed(cameras), [true, true, false, true, true, true])


func test_players_share_their_fish_when_together_and_each_has_its_own_when_apart() -> void:
	terrain = add(Props.terrain())
	var fish: LoamFish3D = add(LoamFish3D.new(), terrain)
	fish.fish_count = 40
	fish.pod_count = 4
	var lake := far_water()
	var cameras := [add_player(RIVER), add_player(RIVER)]
	await ticks(5)
	check_equal(fish.get_positions().size(), 40)
	var before := fish.get_positions()[0]
	cameras[0].position = lake
	await ticks(1)
	check_near(fish.get_positions()[0], before, 0.1, "a fish of the player who stayed")
	await ticks(120)
	check_equal([fish_near(fish, RIVER), fish_near(fish, lake)], [40, 40])
	cameras[1].position = lake
	await ticks(5)
	check_equal([fish.get_positions().size(), fish_near(fish, lake)], [40, 40])
	before = fish.get_positions()[0]
	cameras[0].get_viewport().free()
	await ticks(1)
	check_near(fish.get_positions()[0], before, 0.1, "a fish after a player has left")
