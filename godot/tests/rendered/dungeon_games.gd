extends "../support/crawl.gd"
## A dungeon's cutaway, kits and minimap, and the showcase's crawl, as the renderer draws them.

const Studio := preload("../support/studio.gd")


func paint(colour):
	return Studio.material("void fragment() { ALBEDO = vec3(%s, %s, %s); }" % [colour.r, colour.g, colour.b])


func seen(studio, from, at):
	studio.camera.look_at_from_position(from, at, Vector3(0.01, 1, -0.01))
	await ticks()
	var picture = await studio.picture()
	var colour = picture.get_pixelv(picture.get_size() / 2)
	return Color(roundf(colour.r), roundf(colour.g), roundf(colour.b))


func test_the_cutaway_shows_the_floor_that_its_target_is_on_with_any_material():
	var studio = add(Studio.new(Vector2i(33, 33)))
	var dungeon = house([], studio)
	dungeon.plan.rooms[2].floor_material = "lower"
	dungeon.plan.rooms[3].floor_material = "upper"
	dungeon.materials = {"roof": paint(Color.WHITE), "lower": paint(Color.GREEN), "upper": paint(Color.BLUE)}
	dungeon.cutaway_target = add(Node3D.new(), studio)
	dungeon.cutaway_enabled = true
	var from_above = func(x): return await seen(studio, Vector3(x, 30, -11), Vector3(x, 0, -11))
	for case in [
		[Vector3(0, 0, 9), Color.WHITE], [Vector3(0, 0, -10), Color.GREEN], [Vector3(0, 4, -10), Color.BLUE]
	]:
		dungeon.cutaway_target.position = case[0]
		check_equal(await from_above.call(0), case[1], "with the target at %s, the middle" % case[0])
		check_equal(await from_above.call(4.25), Color.WHITE, "the top of a wall")


func test_the_cutaway_hides_the_furnishings_of_other_floors():
	var studio = add(Studio.new(Vector2i(33, 33)))
	var statue = made(MeshInstance3D.new(), {"mesh": BoxMesh.new(), "material_override": paint(Color.RED)})
	var dungeon = house([rule(Props.packed(statue))], studio)
	var place = dungeon.get_furnishings(3)[0].position
	dungeon.cutaway_target = add(Node3D.new(), studio)
	dungeon.cutaway_enabled = true
	dungeon.materials = {"concrete": paint(Color.WHITE), "roof": paint(Color.WHITE)}
	for height in [4, 0, 4]:
		dungeon.cutaway_target.position = Vector3(0, height, -10)
		var colour = await seen(studio, place + Vector3.UP * 2, place)
		check_equal(colour == Color.RED, height == 4, "with the target at %s m," % height)


func test_a_kit_draws_the_walls_floors_and_doorways_of_its_rooms():
	var studio = add(Studio.new(Vector2i(33, 33)))
	var dungeon = house([], studio)
	var kit = made(LoamDungeonKit.new(), {"tags": ["hall"]})
	var frame = made(
		MeshInstance3D.new(), {"position": Vector3(0, 2, 0), "material_override": paint(Color.CYAN)}
	)
	var holder = Node3D.new()
	frame.mesh = made(BoxMesh.new(), {"size": Vector3(2, 0.5, 1)})
	holder.add_child(frame)
	kit.walls = [made(QuadMesh.new(), {"material": paint(Color.GREEN)})]
	kit.floors = [made(PlaneMesh.new(), {"material": paint(Color.BLUE)})]
	kit.doorway = Props.packed(holder)
	dungeon.materials = {"concrete": paint(Color.WHITE)}
	dungeon.kits = [kit]
	dungeon.position = Vector3(30, 2, 0)
	var look = func(from, at): return await seen(studio, dungeon.to_global(from), dungeon.to_global(at))
	var eye = Vector3(0.3, 1.3, -4.2)
	check_equal(await look.call(eye, Vector3(-4, 1.2, -4.3)), Color.GREEN, "the wall")
	check_equal(await look.call(eye, Vector3(1.3, 0, -3.3)), Color.BLUE, "the floor")
	check_equal(await look.call(eye, Vector3(4, 2, -3.5)), Color.CYAN, "the doorway")
	check_equal(
		await look.call(eye + Vector3.RIGHT * 8, Vector3(9, 0, -3)), Color.WHITE, "another room's floor"
	)
	dungeon.kits = []
	check_equal(await look.call(eye, Vector3(1.3, 0, -3.3)), Color.WHITE, "with no kit, the floor")


func test_the_minimap_shows_only_what_is_explored_of_one_floor():
	var studio = add(Studio.new(Vector2i(200, 200)))
	var dungeon = house([], studio)
	var player = hero(Vector3(0, 0, -4), studio)
	var colours = {"background_color": Color.BLACK, "room_color": Color.GREEN, "lock_color": Color.BLUE}
	var map = add(made(LoamMinimap.new(), colours.merged({"size": Vector2(200, 200)})), studio)
	var shown = func():
		await ticks(3)
		var picture = await studio.picture()
		var places = [Vector3(-3, 0, -1), Vector3(9, 0, -4), Vector3(-3, 0, -12), Vector3(0, 0, -8.25)]
		return places.map(func(it): return picture.get_pixelv(map.to_map(it)))
	check_equal(await shown.call(), [Color.GREEN, Color.BLACK, Color.BLACK, Color.BLUE])
	dungeon.set_room_explored(1)
	dungeon.get_door(2).is_unlocked = true
	var now = await shown.call()
	check(now[1] == Color.GREEN and now[3] != Color.BLUE, "it shows %s" % [now])
	player.teleport(Vector3(2, 4, -10))
	check_equal((await shown.call()).slice(0, 3), [Color.BLACK, Color.BLACK, Color.GREEN])


func test_the_crawl_is_lit_by_its_torches():
	var studio = add(Studio.new())
	var crawl = add(load("res://scenes/crawl.tscn").instantiate(), studio)
	crawl.begin(3)
	crawl.get_node("Camera").make_current()
	crawl.get_node("Hud").hide()
	await ticks(5)
	var lit = Studio.mean(await studio.picture()).r
	for light in crawl.get_node("Dungeon").find_children("", "OmniLight3D", true, false):
		light.hide()
	var unlit = Studio.mean(await studio.picture()).r
	check(unlit > 0.03 and lit > 1.3 * unlit, "it is %s bright, and %s with no torch" % [lit, unlit])
