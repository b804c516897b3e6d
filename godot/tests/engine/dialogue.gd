extends "../support/ai.gd"
## `LoamDialogue` and its bubble.

const Presses := preload("../support/presses.gd")
const FERRY := "res://tests/fixtures/ferry.json"

var listener


func ferryman(place = Vector3.ZERO):
	var body = add(Props.character(place))
	add(made(LoamDialogueBubble3D.new(), {"position": Vector3.UP * 1.7}), body)
	return add(made(LoamDialogue.new(), {"file": FERRY}), body)


func stand_at(distance):
	if not listener:
		listener = player(Vector3.ZERO)
		add(Props.camera(Vector3.UP * 1.6), listener)
	listener.position.z = distance
	await ticks(3)


func test_branches_conditions_flags_and_events():
	var dialogue = ferryman()
	var heard = []
	for name in ["started", "line_changed", "ended"]:
		dialogue.connect(name, heard.append.bind(name))
	dialogue.event.connect(heard.append)
	check_equal([dialogue.get_line_id(), dialogue.is_under_way()], ["hello", false])
	dialogue.choose(0)
	check_equal(Array(dialogue.get_options()), ["Too dear"])
	LoamDialogue.set_flag("coins", 5)
	dialogue.choose(0)
	check_equal([LoamDialogue.get_flag("paid"), LoamDialogue.get_flag("coins")], [1, 2])
	check_equal([dialogue.get_text(), Array(dialogue.get_options())], ["Step aboard.", ["Goodbye"]])
	dialogue.choose(0)
	check_equal(heard, ["started", "line_changed", "pay", "line_changed", "ended"])
	check_logs("is out of range", func(): dialogue.choose(1))
	check_logs("'fair'", func(): dialogue.start("fair"))
	check_logs("bool or an int", func(): LoamDialogue.set_flag("coins", "many"))


func test_a_handler_that_stops_or_jumps_has_the_last_word():
	var dialogue = ferryman()
	LoamDialogue.set_flag("coins", 6)
	dialogue.event.connect(func(_name): dialogue.start("shrug"), CONNECT_ONE_SHOT)
	dialogue.start("fare")
	dialogue.choose(0)
	check_equal([dialogue.get_speaker(), Array(dialogue.get_options())], ["Cat", ["Continue"]])
	dialogue.event.connect(func(_name): dialogue.stop())
	dialogue.start("fare")
	dialogue.choose(0)
	check(not dialogue.is_under_way(), "it goes on")


func test_a_broken_link_is_named_and_the_last_file_stands():
	var dialogue = ferryman()
	var text = FileAccess.get_file_as_string(FERRY).replace('"goto": "shrug"', '"goto": "shrugg"')
	var path = temporary_file(text.to_utf8_buffer())
	var words = 'Option 2 of the line \'fare\' has "goto": "shrugg"'
	check_equal(check_logs(words, func(): return dialogue.load_file(path)), ERR_PARSE_ERROR)
	check_logs("cannot read the dialogue", func(): dialogue.load_file("res://none.json"))
	check_equal([dialogue.file, dialogue.get_line_id()], [FERRY, "hello"])


func test_it_is_translated():
	var french = Translation.new()
	french.locale = TranslationServer.get_locale()
	var pairs = {"Cat": "Chat", "Mew.": "Miaou.", "Continue": "Suite", "Miaou.": "twice"}
	for message in pairs:
		french.add_message(message, pairs[message])
	TranslationServer.add_translation(french)
	afterwards(TranslationServer.remove_translation.bind(french))
	ferryman().start("shrug")
	await stand_at(3)
	check_equal(Presses.texts(stage), ["Chat", "Miaou.", "1.  Suite"])


func test_options_are_grey_beyond_three_and_a_half_metres_and_text_stays_text():
	var dialogue = ferryman()
	await stand_at(8)
	check_equal(Presses.texts(stage), [])
	await stand_at(3.55)
	var lines = [
		"Crossing? [b]Mind[/b] the café's cat.", "1.  How much?", "2.  No [color=red]thanks[/color]."
	]
	check_equal(Presses.texts(stage), ["Ferryman"] + lines)
	check(Presses.button(stage, "How much").disabled, "it is not grey")
	Presses.tap(KEY_1)
	Presses.tap(KEY_E)
	check(not dialogue.is_under_way(), "a grey option was chosen")
	await stand_at(3.45)
	check(not Presses.button(stage, "How much").disabled, "it is grey")
	Presses.tap(KEY_E)
	await stand_at(6)
	check_equal(dialogue.get_line_id(), "fare")
	await stand_at(8)
	check_equal([dialogue.is_under_way(), Presses.texts(stage)], [false, []])


func test_number_keys_the_mouse_and_a_gamepad_choose():
	use_window()
	var dialogue = ferryman()
	LoamDialogue.set_flag("coins", 3)
	await stand_at(2)
	var by_pad = func():
		Presses.tap_pad(JOY_BUTTON_DPAD_DOWN)
		Presses.tap_pad(JOY_BUTTON_X)
	var by_mouse = func(): Presses.click(Presses.button(stage, "Too dear"))
	for choose in [Presses.tap.bind(KEY_2), Presses.tap.bind(KEY_KP_2), by_mouse, by_pad]:
		dialogue.start("fare")
		await ticks(3)
		Presses.tap(KEY_3)
		choose.call()
		check_equal(dialogue.get_line_id(), "shrug", str(choose))
		await ticks(2)


func test_one_bubble_shows_at_a_time_and_none_through_a_wall_or_a_pause():
	var aside = ferryman(Vector3(1.2, 0, 0))
	var ahead = ferryman()
	await stand_at(3)
	Presses.tap(KEY_E)
	check_equal(
		[ahead.is_under_way(), aside.is_under_way(), Presses.texts(stage).count("Ferryman")], [true, false, 1]
	)
	tree.paused = true
	check_equal(Presses.texts(stage), [])
	tree.paused = false
	ahead.stop()
	add(Props.box(Vector3(0, 0, 1.5), Vector3(9, 9, 0.2)))
	await ticks(4)
	check_equal(Presses.texts(stage), [])
