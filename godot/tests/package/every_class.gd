extends "../support/specimens.gd"
## Uses every class of the packaged addon, in a project that has nothing else.

const Api := preload("../support/api.gd")


func migrated_version():
	var path = temporary_file(PackedByteArray())
	var versions = []
	var note = func(save):
		versions.append(save.version)
		return true
	LoamSave.save_game(path)
	use_setting("loam/saves/version", 1)
	LoamSave.set_migration(note)
	afterwards(func(): LoamSave.set_migration(Callable()))
	LoamSave.load_game(path)
	return versions.pop_back()


func test_it_has_the_whole_api():
	check_equal(Api.current(), Api.recorded())


func test_every_node_works():
	for type in Classes.nodes():
		var home = home_for(type)
		await check_works(add(make(type), home), "from the package")
		home.free()


func test_every_other_class_works():
	var cooldown = LoamCooldown.new()
	var alarm = LoamClock.alarm_in(5)
	cooldown.start(5)
	LoamClock.advance(2)
	var uses = {
		"LoamClock": LoamClock.total_seconds == 2,
		"LoamAlarm": alarm.remaining == 3,
		"LoamBTNode": LoamBTNode.SUCCESS == LoamBTAction.SUCCESS,
		"LoamCooldown": cooldown.remaining == 3,
		"LoamDungeonDoorway": Props.hall().doorways[0].opens == "+z",
		"LoamDungeonFurnishing": LoamDungeonFurnishing.new().max_count == 1,
		"LoamDungeonKit": LoamDungeonKit.new().doorway_size == Vector2(2, 2.5),
		"LoamDungeonPillar": LoamDungeonPillar.new().x == Vector2(2, 2.5),
		"LoamDungeonPit": LoamDungeonPit.new().depth == 0.75,
		"LoamDungeonPlan": LoamDungeonPlan.generate(1, 5).rooms.size() == 5,
		"LoamDungeonRamp": LoamDungeonRamp.new().rises == "-z",
		"LoamDungeonRoom": Props.hall().rooms[0].height == 3,
		"LoamDungeonSettings": "start" in LoamDungeonSettings.new().generate(1).rooms[0].tags,
		"LoamFightingStyle": LoamFightingStyle.new().melee_range == 2,
		"LoamItem": LoamItem.new().max_stack == 99,
		"LoamComponent": LoamComponent.new().get_values() == {},
		"LoamSteam": not LoamSteam.is_available(),
		"LoamSteamPeer": LoamSteamPeer.new().get_steam_id(1) == 0,
		"LoamDamage": LoamDamage.current() == null,
		"LoamEffect": LoamEffect.new().period == 1,
		"LoamLootEntry": LoamLootEntry.new().weight == 1,
		"LoamLootTable": LoamLootTable.new().roll() == [],
		"LoamSaveData": migrated_version() == 0,
		"LoamQuality": LoamQuality.get_tier() == LoamQuality.HIGH,
		"LoamRoutineStop": LoamRoutineStop.new().yield_minutes == 60,
		"LoamSave": LoamSave.save_game(temporary_file(PackedByteArray())) == OK,
		"LoamBiome": LoamBiome.new().replaces == -1,
		"LoamGroundLayer": LoamGroundLayer.new().coverage == 1,
		"LoamScatterRule": LoamScatterRule.new().preset == LoamScatterRule.PRESET_CUSTOM,
		"LoamStatCurve": LoamStatCurve.new().bonus(13) == 3,
		"LoamSteering": LoamSteering.mech().formation_spacing == 9,
		"LoamMotionProfile": LoamMotionProfile.new().gravity_scale == 1,
		"LoamSimulation": LoamSimulation.auto_step,
		"LoamTerrainEdits": LoamTerrainEdits.new().get_tile_count() == 0,
		"LoamTerrainSettings": LoamTerrainSettings.new().preset == LoamTerrainSettings.PRESET_GRASSLAND,
		"LoamStats": LoamStats.next_breakpoint(13) == 14,
	}
	for type in Api.without(Classes.native(), Classes.nodes()):
		check(uses.get(type, false), type + " does not work, or is not tried here")
