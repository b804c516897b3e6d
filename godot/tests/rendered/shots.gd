extends "../support/case.gd"
## Shots as they are drawn.

const Studio := preload("../support/studio.gd")


func test_shots_show_where_they_are_and_go_when_they_end():
	var studio = add(Studio.new())
	var shots = add(LoamProjectiles3D.new(), studio)
	var drawn = func(colour): return not Studio.is_background(colour)
	GameClock.paused = true
	shots.fire(Vector3(0, 0, -1), Vector3.RIGHT, 9, 1)
	var picture = await studio.picture()
	var row = [60, 96, 110].map(func(x): return drawn.call(picture.get_pixel(x, 64)))
	check_equal(row, [true, true, false], "its tail, its head and what is ahead of it")
	for index in 3000:
		shots.fire(Vector3(index % 60 * 0.2 - 6, index / 60 * 0.2 - 5, -4), Vector3.UP, 9, 1)
	check(Studio.share(await studio.picture(), drawn) > 0.2, "the volley is not drawn")
	shots.clear()
	check_equal(Studio.share(await studio.picture(), drawn), 0.0)
