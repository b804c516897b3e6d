extends "../support/saves.gd"
## Slots, backups, the autosave, migrations and encryption.

var folder = DirAccess.create_temp("loam")
var kept


func start():
	use_setting("loam/saves/folder", folder.get_current_dir().path_join("saves"))
	use_setting("loam/saves/version", 0)
	kept = add(thing())


func slot_file(name = "slot_one.save"):
	return folder.get_current_dir().path_join("saves").path_join(name)


func save_as(name, value, details = {}):
	kept.value = value
	check_equal(LoamSave.save_slot(name, details), OK)
	kept.value = null


func loader(name):
	return func(): return LoamSave.load_slot(name)


## What the stored slot was made from.
func knight():
	start()
	use_setting("loam/saves/encryption_key", "open sesame")
	kept.name = "Knight"
	var parts = [
		made(LoamStatSheet.new(), {"name": "Sheet", "stats": {"might": 10}, "pools": {"mana": "20"}}),
		made(LoamInventory.new(), {"name": "Bag"}),
		made(LoamHealth.new(), {"name": "Health"}),
		made(LoamTeam.new(), {"name": "Team"}),
		made(LoamDialogue.new(), {"name": "Talk", "file": "res://tests/fixtures/inn.ink"}),
	]
	parts[4].bind_function("price", func(): return 4)
	parts[4].bind_function("pay", func(_price): pass)
	return parts.map(add.bind(kept))


func names():
	return LoamSave.list_slots().map(func(slot): return slot.name)


func test_slots_are_listed_newest_first_with_their_facts_and_picture():
	start()
	check_equal(names(), [])
	await ticks(30)
	var picture = Image.create(1280, 720, false, Image.FORMAT_RGBA8)
	picture.fill(Color.RED)
	LoamSave.save_slot("../Åse: 1", {"chapter": 2}, picture)
	OS.delay_msec(3)
	save_as("one", 1)
	var slot = LoamSave.list_slots()[1]
	check_equal([names(), slot.details, slot.damaged], [["one", "../Åse: 1"], {"chapter": 2}, false])
	check_near(slot.time, Time.get_unix_time_from_system(), 600)
	check_near(slot.play_time, 0.5, 0.05)
	var shown = LoamSave.get_slot_picture(slot.name).get_image()
	check(shown.get_size() == Vector2i(384, 216) and shown.get_pixel(9, 9).r > 0.95, "the picture is wrong")
	await ticks(30)
	check_equal([LoamSave.load_slot("one"), kept.value, LoamSave.get_play_time()], [OK, 1, slot.play_time])
	LoamSave.delete_slot(slot.name)
	check_equal([names(), folder.get_files()], [["one"], PackedStringArray()])
	check_equal(check_logs("'two'", loader("two")), ERR_FILE_NOT_FOUND)


func test_a_slot_names_the_open_scene():
	start()
	var level = add(load(ZONE).instantiate(), tree.root)
	tree.current_scene = level
	save_as("one", 1)
	check_equal(LoamSave.list_slots()[0].scene, ZONE)
	level.free()


func test_a_damaged_slot_falls_back_to_its_backup_with_a_message_and_never_replaces_that():
	start()
	save_as("one", 1)
	for value in [2, 3]:
		save_as("one", value)
		FileAccess.open(slot_file(), FileAccess.READ_WRITE).resize(FileAccess.get_size(slot_file()) - 9)
		check_equal([check_logs("is damaged", loader("one")), kept.value], [OK, 1])
		check("the one before it was loaded" in LoamSave.get_warning_message(), "there is no message")
	save_as("one", 4)
	check_equal([LoamSave.load_slot("one"), kept.value, LoamSave.get_warning_message()], [OK, 4, ""])


func test_the_autosave_counts_play_and_the_exit_and_spares_the_save_of_the_dead():
	start()
	var health = add(LoamHealth.new(), add(Node3D.new()))
	health.get_parent().add_to_group("player")
	var autosave = add(made(LoamAutosave.new(), {"interval": 1}))
	var saves = []
	autosave.saved.connect(saves.append)
	await ticks(55)
	check_equal(names(), [])
	await ticks(10)
	autosave.notification(Node.NOTIFICATION_WM_CLOSE_REQUEST)
	health.take_damage(999)
	await ticks(70)
	check_equal([names(), saves], [["autosave"], [OK, OK]])


func test_a_migration_changes_an_older_save_and_a_failed_one_loads_nothing():
	start()
	var bag = add(LoamInventory.new(), kept)
	var sheet = add(made(LoamStatSheet.new(), {"stats": {"str": 1, "strength": 1}}), kept)
	bag.add_item("sword")
	sheet.set_base("str", 9)
	LoamPickup3D.drop(stage, "sword", 1, Vector3.ZERO)
	await ticks(1)
	save_as("one", 5)
	use_setting("loam/saves/version", 2)
	kept.get_node("Persistent").id = "hero"
	afterwards(func(): LoamSave.set_migration(Callable()))
	LoamSave.set_migration(func(_data): return false)
	check_equal(check_logs("from version 0", loader("one")), ERR_INVALID_DATA)
	var migrate = func(data):
		data.rename_key("thing", "hero")
		data.rename_item("sword", "blade")
		data.rename_stat("str", "strength")
		data.set_property("hero", "value", data.get_properties("hero").value * 10)
		data.flags.veteran = true
		return true
	LoamSave.set_migration(migrate)
	check_equal([LoamSave.load_slot("one"), kept.value, LoamDialogue.get_flag("veteran")], [OK, 50, 1])
	check_equal([bag.get_count("blade"), stage.get_node("Pickup").item], [1, &"blade"])
	check_equal(sheet.get_value("strength"), 9.0)
	save_as("one", 6)
	check_equal([LoamSave.load_slot("one"), kept.value], [OK, 6])
	use_setting("loam/saves/version", 1)
	check_equal(check_logs("version 2", loader("one")), ERR_FILE_UNRECOGNIZED)


func test_a_key_hides_the_game_and_saves_from_before_it_still_open():
	start()
	save_as("plain", "treasure")
	use_setting("loam/saves/encryption_key", "open sesame")
	save_as("one", "treasure")
	kept.value = "treasure"
	for file in [slot_file(), save()]:
		var bytes = FileAccess.get_file_as_bytes(file)
		check("treasure".to_utf8_buffer().hex_encode() not in bytes.hex_encode(), "it can be read")
	for name in names():
		kept.value = null
		check_equal([LoamSave.load_slot(name), kept.value], [OK, "treasure"])
	use_setting("loam/saves/encryption_key", "open barley")
	check_equal(check_logs("key", loader("one")), ERR_UNAUTHORIZED)


func test_a_stored_slot_opens_whole():
	var parts = knight()
	use_setting("loam/saves/folder", "res://tests/fixtures/slots")
	check_equal([LoamSave.list_slots()[0].details, LoamSave.load_slot("knight")], [{"chapter": 2}, OK])
	check_equal([parts[0].get_value("might"), parts[0].get_value("mana"), parts[3].team], [15.0, 13.0, 7])
	check_equal([parts[1].get_stack_data(0), parts[2].get_invulnerability_left()], [{"wear": 0.5}, 1.0])
	check_equal([parts[4].get_text(), parts[4].get_variable("guest")], ["That is 4 coins.", "Ann"])
	parts[4].choose(0)
	skip(60)
	check_equal(
		[parts[4].get_text(), parts[0].get_value("might"), parts[2].health], ["This way.", 12.0, 90.0]
	)
