extends "../support/case.gd"
## The demo as a player first sees it.

const Studio := preload("../support/studio.gd")


func test_it_opens_on_grass_by_day_and_night_is_dark_but_not_black():
	use_quality(LoamQuality.LOW)
	var studio = add(Studio.new())
	var demo = add(load("res://scenes/demo.tscn").instantiate(), studio)
	afterwards(func(): Input.mouse_mode = Input.MOUSE_MODE_VISIBLE)
	demo.get_node("Hud").hide()
	demo.get_node("Network/Player/Camera").make_current()
	await studio.picture()
	var morning = await studio.picture()
	demo.get_node("Terrain/Grass").hide()
	var gap = Studio.difference(morning, await studio.picture())
	check(gap > 8, "the grass changes the picture by only %s" % gap)
	GameClock.total_seconds = 0
	var night = Studio.mean(await studio.picture()).get_luminance()
	check(
		night > 0.03 and night < Studio.mean(morning).get_luminance() / 2,
		"the night's brightness is %s" % night
	)
