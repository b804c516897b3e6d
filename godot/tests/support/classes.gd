extends RefCounted
## Finds Loam's classes, so that a new one lands inside the generic tests.

const ADDON := "res://addons/loam"
## Not for users: the editor hides it, and scripts cannot make one.
const INTERNAL := ["LoamDriver", "LoamEditor", "LoamLink", "LoamSentinel"]
## Empty subclasses, with the class that each is another name for.
const SHORT_NAMES := {"GameClock": "LoamClock", "Stats": "LoamStats"}


static func native():
	var is_public = func(name):
		return ClassDB.class_get_api_type(name) == ClassDB.API_EXTENSION and name not in INTERNAL
	var names = Array(ClassDB.get_class_list()).filter(is_public)
	names = names.filter(func(name): return name not in SHORT_NAMES)
	names.sort()
	return names


static func nodes():
	return native().filter(
		func(name): return ClassDB.is_parent_class(name, "Node") and ClassDB.can_instantiate(name)
	)


## Those with a class name. The rest are their helpers, and the editor's tools.
static func scripts():
	var ours = ProjectSettings.get_global_class_list().filter(func(it): return it.path.begins_with(ADDON))
	return ours.map(func(it): return load(it.path))


static func is_public(member):
	var headings = PROPERTY_USAGE_CATEGORY | PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP
	return not (
		member.name.begins_with("_") or member.name.begins_with("@") or member.get("usage", 0) & headings
	)


static func properties(name):
	return ClassDB.class_get_property_list(name, true).filter(is_public)


static func methods(name):
	return ClassDB.class_get_method_list(name, true).filter(is_public)
