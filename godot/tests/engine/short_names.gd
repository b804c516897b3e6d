extends "../support/case.gd"
## GameClock and Stats are Loam's, except in a project that has its own.

const Classes := preload("../support/classes.gd")
const Project := preload("../support/project.gd")
## Each is a statement that holds only if the name is Loam's.
const LOAMS := {
	"GameClock":
	"""GameClock.total_seconds = 7200
	found.append(GameClock.hour == 2 and Engine.get_singleton("GameClock") == LoamClock)""",
	"Stats": "var bonus := Stats.bonus(13)\n\tfound.append(bonus == 3)",
}
## An autoload that runs in the editor too, and prints whether each statement held.
const PROBE := """@tool
extends Node
%s
func _ready():
	var found = [LoamStats.bonus(13) == 3, LoamClock.day == 1]
	%s
	print("found ", found)
"""


## A project that has declared each of `names` in this way.
func project_with(kind, names):
	var project = Project.new(self)
	var members = []
	var statements = []
	for name in LOAMS:
		if name not in names:
			statements.append(LOAMS[name])
			continue
		statements.append("found.append(%s.OWN == 0)" % name)
		var path = name.to_snake_case() + ".gd"
		match kind:
			"class_name":
				project.write(path, "@tool\nclass_name %s\nenum {OWN}\n" % name)
			"autoload":
				project.add_autoload(name, "@tool\nextends Node\nenum {OWN}\n")
			"enum":
				members.append("enum %s {OWN}" % name)
	project.add_autoload("Probe", PROBE % ["\n".join(members), "\n\t".join(statements)])
	return project


func check_holds(output, where):
	var is_clean = not ("ERROR" in output or "WARNING" in output)
	check(is_clean and "found [true, true, true, true]" in output, "%s: %s" % [where, output])


func test_the_short_names_are_the_same_clock_and_curve():
	GameClock.paused = true
	LoamClock.advance(7200)
	var hour := GameClock.hour
	check_equal([LoamClock.paused, hour], [true, 2])
	check_equal(Engine.get_singleton("GameClock"), Engine.get_singleton("LoamClock"))
	var table := Stats.breakpoints()
	check_equal(table, LoamStats.breakpoints())
	var thread = Thread.new()
	thread.start(func(): return Stats.bonus(13))
	check_equal(thread.wait_to_finish(), 3)


func test_a_project_keeps_its_own_names_from_the_first_import_to_an_export():
	for kind in ["class_name", "autoload", "enum"]:
		var project = project_with(kind, ["GameClock", "Stats"])
		check_holds(project.export_pack(), kind + ", in the editor")
		check_holds(project.run_game(), kind + ", in a game")
		check_holds(project.run_pack(), kind + ", exported")


func test_taking_one_name_leaves_the_other():
	for name in LOAMS:
		var project = project_with("autoload", [name])
		project.write("ignored/.gdignore", "")
		project.write("ignored/old.gd", "enum Stats {}\nenum GameClock {}\n")
		check_holds(project.run_game(), "with an autoload called " + name)


## As a type, a global name outranks a script's own constant, enum or inner class.
func test_no_class_of_a_project_takes_the_place_of_a_type_in_the_addons_scripts():
	var declaration = RegEx.create_from_string(r"(?m)^(?:const|enum|class) ([A-Z][a-z]\w*)")
	var names = {"Hand": true, "Probe": true, "Tool": true}
	for folder in DirAccess.get_directories_at(Classes.ADDON):
		var path = Classes.ADDON.path_join(folder)
		for file in Array(DirAccess.get_files_at(path)).filter(func(it): return it.ends_with(".gd")):
			for found in declaration.search_all(FileAccess.get_file_as_string(path.path_join(file))):
				names[found.strings[1]] = true
	var project = Project.new(self)
	for name in names:
		project.write(name.to_snake_case() + ".gd", "class_name %s\n" % name)
	var output = project.export_pack()
	check("xr/rig" in output and "ERROR" not in output, output)
