extends SceneTree
## Plays the demo through simulated input alone: the keyboard, and a gamepad's right stick to aim. It looks
## at the game to decide what to press, and changes nothing in it.

signal stopped

const Presses := preload("../support/presses.gd")

var player:
	get:
		return LoamNetwork.get_local_player()


func require(holds, claim):
	if not holds:
		printerr("FAILED: ", claim)
		quit(1)
		# Nothing emits it, so the run goes no further.
		await stopped


func frames(count):
	for frame in count:
		await process_frame


func until(holds, seconds, what, act = func(): pass):
	for frame in seconds * 60:
		if holds.call():
			return
		act.call()
		await process_frame
	await require(false, "no %s in %d s; the screen says %s" % [what, seconds, Presses.texts(root)])


func see(words):
	await until(func(): return words in "\n".join(Presses.texts(root)), 3, "'%s'" % words)


func press(by_pad, button, key):
	if by_pad:
		Presses.tap_pad(button)
	else:
		Presses.tap(key)


## Goes down a menu to a button, with the keyboard or the gamepad, and presses it.
func choose(words, by_pad = false, wait = 2):
	await see(words)
	for step in 30:
		var focus = root.gui_get_focus_owner()
		if focus is Button and focus.text.get_slice("\n", 0).trim_prefix("‹  ").trim_suffix("  ›") == words:
			press(by_pad, JOY_BUTTON_A, KEY_ENTER)
			await frames(wait)
			return
		press(by_pad, JOY_BUTTON_DPAD_DOWN, KEY_TAB)
		await frames(1)
	await require(false, "'%s' cannot be reached" % words)


func answer(lines):
	for words in lines:
		await see(words)
		await frames(2)
		Presses.tap(KEY_E)


## For one frame. Gives the angle that is left.
func aim(point):
	var way = point - player.camera.global_position
	var yaw = angle_difference(atan2(-way.x, -way.z), player.camera.rotation.y)
	var turn = Vector2(yaw, player.camera.rotation.x - asin(way.normalized().y))
	var tilt = turn.normalized() * lerpf(0.2, 1.0, minf(turn.length() * 8.0, 1.0))
	Presses.tilt(JOY_AXIS_RIGHT_X, tilt.x)
	Presses.tilt(JOY_AXIS_RIGHT_Y, tilt.y)
	return turn.length()


func let_go():
	for key in [KEY_W, KEY_SHIFT, KEY_F]:
		Presses.key(key, false)
	for axis in [JOY_AXIS_RIGHT_X, JOY_AXIS_RIGHT_Y]:
		Presses.tilt(axis, 0)


func look_at(point):
	await until(func(): return aim(point) < 0.02, 5, "aim")
	let_go()


## `goal` is a point or a node that stays. It fights whatever comes for the party on the way.
func go_to(goal, within = 0.6):
	var offset = func():
		return ((goal if goal is Vector3 else goal.global_position) - player.position).slide(Vector3.UP)
	var stride = func():
		var foe = nearest_foe()
		var angle = aim(middle_of(foe) if foe else player.camera.global_position + offset.call())
		Presses.key(KEY_F, foe != null and angle < 0.1)
		Presses.key(KEY_W, foe == null and angle < 0.25)
		Presses.key(KEY_SHIFT, true)
	await until(
		func(): return offset.call().length() < within and not nearest_foe(),
		90,
		"arrival at %s" % goal,
		stride
	)
	let_go()


func middle_of(monster):
	return monster.get_node("Shape").global_position


func nearest_foe():
	var foes = get_nodes_in_group("monsters").filter(
		func(it): return it.visible and it.brain.get_seen_target() == player
	)
	var distance = func(foe): return foe.global_position.distance_to(player.position)
	foes.sort_custom(func(first, second): return distance.call(first) < distance.call(second))
	return foes[0] if foes else null
