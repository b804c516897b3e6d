extends "../support/ai.gd"
## The demo's rules and screens. `playthrough/` plays it through.

const Presses := preload("../support/presses.gd")
const Session := preload("res://scripts/game/session.gd")
const Synth := preload("res://scripts/game/synth.gd")

var game
var party
var plant


## In the plant's first room, facing one monster that does not move or fight.
func start(distance = 8.0):
	var folder = DirAccess.create_temp("loam")
	Session.folder = folder.get_current_dir()
	game = add(load(Session.GAME).instantiate())
	party = LoamNetwork.get_local_player()
	plant = game.get_node("Dungeon")
	var tidy = func():
		tree.paused = false
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
		Presses.key(KEY_F, false)
		Session.folder = "user://"
		LoamSave.set_migration(Callable())
		return folder
	afterwards(tidy)
	plant.get_node("Gristle2").free()
	var foe = plant.get_node("Gristle1")
	foe.brain.controls_body = false
	party.teleport(foe.global_position + plant.global_basis.z * distance)
	await ticks(3)
	party.camera.look_at(foe.global_position + Vector3.UP * 0.7)
	return foe


func fell(member):
	while not member.health.is_dead():
		member.health.take_damage(999)


func volley():
	var kinds = []
	game.get_node("Attacks").acted.connect(func(kind): kinds.append(kind))
	Presses.key(KEY_F, true)
	await ticks(1)
	Presses.key(KEY_F, false)
	return kinds.duplicate()


func test_the_formulas():
	await start()
	var sheet = party.members[0].sheet
	check_equal(sheet.stats.values(), [16.0, 7.0, 18.0, 8.0, 9.0])
	var values = func():
		return ["melee_seconds", "evasion", "max_health", "blow_resistance"].map(sheet.get_value)
	check_near(values.call()[0], 2.24, 1e-9)
	check_equal(values.call().slice(1) + [party.members[0].health.health], [0.0, 180.0, 0.12, 180.0])
	sheet.set_base("tendons", 14)
	sheet.set_base("fat", 999)
	check_near(2.0 / values.call()[0], 1.16, 1e-9)
	check_equal(values.call().slice(1), [0.06, 600.0, 0.75])


func test_shots_start_across_the_front_and_converge_on_the_crosshair():
	var foe = await start()
	GameClock.paused = true
	check_equal(await volley(), [&"shoot", &"shoot", &"shoot", &"cast"])
	var nodes = [game.get_node("Bolts"), game.get_node("Spells")]
	var places = func(): return Array(nodes[0].get_positions() + nodes[1].get_positions())
	var starts = places.call().map(party.camera.to_local)
	check_near(starts[3].x - starts[0].x, 0.9, 0.001)
	check(starts.all(func(it): return it.z < 0 and it.z > -0.801), str(starts))
	var ends = []
	for node in nodes:
		node.hit.connect(
			func(_target, point, _normal, _damage, _by): ends.append(party.camera.to_local(point))
		)
	skip(0.1)
	await ticks(1)
	check_near(party.camera.to_local(places.call()[0]).distance_to(starts[0]), 2.8, 0.001)
	skip(1)
	await ticks(1)
	var misses = ends.map(func(it): return Vector2(it.x, it.y).length())
	check(misses.size() == 4 and misses.slice(0, 3).max() < 0.01, str(ends))
	check(misses[3] > 0.01 and misses[3] < 0.1, "the spell does not home")
	check_equal(foe.health.health, 150 - 10.5 - 13.5 - 22.5 - 40)


func test_within_four_metres_they_strike_and_so_does_a_caster_without_mp_but_not_the_dead():
	var foe = await start(4.0)
	fell(party.members[1])
	party.members[3].sheet.set_base("mana", 9)
	check_equal(await volley(), [&"strike", &"strike", &"strike"])
	check_equal([foe.health.health, await volley()], [150.0 - 36 - 18 - 9, []])
	check_near(party.members[0].recovery.remaining, GameClock.real_seconds(2.24), 1.1)


func test_mp_and_respawns_count_on_the_clock():
	var foe = await start()
	var post = foe.global_position
	foe.teleport(post + Vector3.RIGHT)
	GameClock.paused = true
	party.members[3].sheet.set_base("mana", 0)
	fell(party.members[0])
	foe.health.take_damage(999)
	await ticks(10)
	skip(5)
	var mana = party.members[3].sheet.get_value("mana")
	check_equal([mana, party.members[0].health.health, foe.visible], [10.0, 0.0, false])
	skip(25)
	check_equal([party.members[0].health.health, foe.visible], [90.0, false])
	skip(150)
	check_equal([foe.health.health, foe.visible], [150.0, true])
	check_near(foe.global_position, post, 0.01)


func test_fat_soaks_and_tendons_evade():
	await start()
	for member in party.members:
		member.sheet.add_modifier("max_health", 1e6, "test")
		member.health.health = 1e6
	var tally = {"evaded": 0, "shank": 0}
	party.evaded.connect(func(member): tally.evaded += int(member == party.members[1]))
	party.members[1].health.damaged.connect(func(_amount, _source): tally.shank += 1)
	party.members[0].health.damaged.connect(func(amount, _source): tally.brisket = amount)
	game.get_node("Sounds").free()
	for hit in 6000:
		LoamHealth.deal_damage(party, 10, null, "blow")
	check_near(tally.brisket, 8.8, 1e-6)
	check_near(tally.evaded / float(tally.evaded + tally.shank), 0.105, 0.02)


func test_turn_based_play_moves_the_clock_in_jumps_and_monsters_with_it():
	var foe = await start()
	foe.brain.controls_body = true
	var jumps = []
	Presses.tap(KEY_G)
	await ticks(2)
	listen(GameClock.advanced, jumps.append)
	var place = foe.position
	await ticks(60)
	check_equal([jumps, foe.position], [[], place])
	Presses.key(KEY_Q, true)
	await ticks(1)
	Presses.key(KEY_Q, false)
	await ticks(40)
	check_near(foe.position.distance_to(place), foe.kind.speed, 0.7, "its walk in one turn")
	party.camera.look_at(foe.global_position + Vector3.UP * 0.7)
	await volley()
	await ticks(40)
	check_equal(jumps, [30.0, 30.0])
	check(foe.health.health < 150, "it was not hit")
	Presses.tap(KEY_G)
	await ticks(2)
	check_equal([jumps.slice(2), GameClock.rate()], [[0.5, 0.5], 1.0])


func test_after_a_defeat_the_last_save_brings_back_the_party_and_the_foreman():
	await start()
	party.inventory.add_item(&"oiled_apron")
	Presses.tap(KEY_I)
	await ticks(2)
	Presses.button(game, "Oiled apron").pressed.emit()
	Presses.tap(KEY_F5)
	plant.get_node("Foreman").health.take_damage(480)
	await ticks(2)
	for hit in 20:
		party.take_damage(999)
	check(
		tree.paused and "Minced" in Presses.texts(game) and plant.has_node("Pickup"), "no defeat, or no bell"
	)
	Presses.tap(KEY_F5)
	Presses.tap(KEY_ENTER)
	await ticks(3)
	check_equal(
		[tree.paused, party.members[0].health.max_health, party.is_wiped_out()], [false, 210.0, false]
	)
	var foreman = plant.get_node("Foreman")
	check_equal([foreman.health.health, foreman.visible, plant.has_node("Pickup")], [480.0, true, false])
	party.teleport(plant.to_global(Vector3(0, 0, -72)))
	check(
		await seconds_until(func(): return game.get_node("Spit").get_shot_count() > 1, 3) < INF, "he is tame"
	)
	foreman.health.take_damage(480)
	await ticks(2)
	check(plant.has_node("Pickup") and not plant.has_node("Foreman"), "he does not die a second time")


func test_the_gate_needs_the_key_and_greta_operates():
	await start()
	party.teleport(plant.to_global(Vector3(0, 0, -6.5)))
	await ticks(4)
	check(not plant.get_node("Gate").is_open and "locked" in str(Presses.texts(game)), "it is not locked")
	party.inventory.add_item(&"piston_heart")
	game.get_node("Village/Greta").dialogue.choose(0)
	await ticks(2)
	Presses.button(game, "Piston heart").pressed.emit()
	check("Machine 12 (+2), next at 13" in str(Presses.texts(game)), str(Presses.texts(game)))


func test_bile_sickens_and_an_apron_sheds_it():
	var foe = await start()
	party.inventory.add_item(&"oiled_apron")
	party.inventory.equip("Member1", &"oiled_apron")
	var brisket = party.members[0]
	brisket.health.health = 100
	LoamHealth.deal_damage(brisket, 10, foe, "bile")
	check_near(brisket.health.health, 100 - 10 * (1 - 0.5 - 0.165), 1e-6)
	await ticks(2)
	check("Brisket, sick" in Presses.texts(game) and brisket.sheet.get_value("tendons") == 5, "he is well")
	skip(4)
	check_equal(brisket.sheet.get_value("tendons"), 7.0)


func test_dov_trades_and_keeps_a_shop_and_the_chest_holds_a_better_cleaver():
	await start()
	var dov = game.get_node("Village/Dov").dialogue
	party.inventory.add_item(&"gristle", 2)
	dov.choose(0)
	dov.choose(0)
	dov.choose(0)
	await ticks(2)
	Presses.button(game, "Sausage").pressed.emit()
	check_equal(
		[&"gristle", &"oiled_apron", &"sausage", &"coin"].map(party.inventory.get_count), [0, 1, 1, 2]
	)
	Presses.tap(KEY_ESCAPE)
	plant.get_node("Chest/Dialogue").choose(0)
	await ticks(2)
	Presses.button(game, "Cleaver").pressed.emit()
	party.inventory.equip("Member1", &"cleaver")
	check(party.members[0].sheet.get_value("tendons") in [8.0, 9.0, 10.0], "it has no bonus")


func test_slots_the_autosave_and_a_damaged_save():
	await start()
	for coins in [1, 2]:
		party.inventory.add_item(&"coin", coins)
		Presses.tap(KEY_ESCAPE)
		for words in ["Save", "Slot 2"]:
			Presses.button(game.get_node("Menus"), words).pressed.emit()
	game.get_node("Autosave").save()
	DirAccess.remove_absolute(Session.folder.path_join("saves/slot_%53lot%202.save"))
	Presses.tap(KEY_ESCAPE)
	Presses.button(game.get_node("Menus"), "Load").pressed.emit()
	check(Presses.button(game, "Autosave") and not Presses.button(game, "Slot 1"), str(Presses.texts(game)))
	check_logs("is damaged", Presses.button(game, "Slot 2").pressed.emit)
	check_equal(party.inventory.get_count(&"coin"), 11)
	check("the one before it was loaded" in str(Presses.texts(game)), str(Presses.texts(game)))


func test_a_save_of_the_demos_version_0_opens_in_mid_conversation():
	await start()
	DirAccess.copy_absolute("res://tests/fixtures/demo_save_0.json", Session.folder.path_join("save.json"))
	Presses.tap(KEY_F9)
	await ticks(3)
	check("2.  Who is the Foreman?" in Presses.texts(game), str(Presses.texts(game)))
	check_equal(party.members.map(func(it): return it.health.health), [180.0, 90.0, 90.0, 80.0])
	check_equal([party.members[2].cut_id, party.members[2].sheet.has_effect("rest")], ["shank", true])
	check_equal(party.inventory.get_count(&"loaf"), 2)


func test_what_a_villager_makes_can_be_picked_up():
	await start()
	var ada = game.get_node("Village/Ada")
	party.teleport(ada.position + Vector3(0, 1, 4))
	game.get_node("Terrain").finish_loading()
	await ticks(2)
	ada.routine.yielded.emit("trout")
	party.teleport(game.get_node("Harvest").get_child(-1).position)
	await ticks(4)
	check_equal(party.inventory.get_count(&"trout"), 1)


func test_five_kinds_of_monster_have_name_plates():
	await start()
	var plates = {}
	for monster in tree.get_nodes_in_group("monsters"):
		plates[monster.get_node("Plate").text] = true
	check_equal(plates.size(), 5)
	check(plates.has_all(["Gristle  150", "The Foreman  480"]), str(plates))


func test_every_sound_is_heard_never_clips_and_ends_without_a_click():
	for name in Synth.EFFECTS.keys() + [&"bell", &"meadow", &"plant"]:
		var data = Synth.sound(name).data
		var peak = 0
		for offset in range(0, data.size(), 2):
			peak = maxi(peak, absi(data.decode_s16(offset)))
		var seam = absi(data.decode_s16(0) - data.decode_s16(data.size() - 2))
		check(
			peak > 2000 and peak < 32767 and seam < 700,
			"%s peaks at %d, with a seam of %d" % [name, peak, seam]
		)


func test_the_ambience_and_an_effect_reach_the_speakers():
	var capture = AudioEffectCapture.new()
	AudioServer.add_bus_effect(0, capture)
	afterwards(func(): AudioServer.remove_bus_effect(0, 0))
	var sounds = add(made(load("res://scripts/game/sounds.gd").new(), {"_is_audible": true}))
	var hear = func(loudness):
		var is_loud = func(frame): return frame.x > loudness
		# The mixer runs in real time.
		for turn in 2000:
			if Array(capture.get_buffer(capture.get_frames_available())).any(is_loud):
				return true
			OS.delay_msec(10)
			await tree.process_frame
	check(await hear.call(0.01), "there is no wind")
	sounds.play(&"bell")
	check(await hear.call(0.25), "there is no bell")
	var playbacks = sounds.get_children().map(func(it): return weakref(it.get_stream_playback()))
	sounds.free()
	while playbacks.any(func(it): return it.get_ref()):
		await tree.process_frame


func test_the_title_drifts_on_boosted_grass_and_says_why_it_cannot_continue():
	var folder = DirAccess.create_temp("loam")
	Session.folder = folder.get_current_dir()
	afterwards(func(): Session.folder = "user://")
	afterwards(func(): LoamSave.set_migration(Callable()))
	FileAccess.open(Session.folder.path_join("save.json"), FileAccess.WRITE).store_string('{"format":1,"cr')
	var title = add(load(Session.TITLE).instantiate())
	var place = title.get_node("Camera").position
	await ticks(60)
	check(title.get_node("Camera").position.distance_to(place) > 0.3, "the camera stands still")
	check(title.get_node("World/Terrain/Grass").boost, "the grass is not boosted")
	check_logs("cut off", Presses.tap.bind(KEY_ENTER))
	check("it is cut off" in str(Presses.texts(title)), str(Presses.texts(title)))
