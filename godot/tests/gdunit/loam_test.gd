extends GdUnitTestSuite
## Hands each in-engine test to gdUnit4 as one case.

const Suite := preload("../support/suite.gd")


## gdUnit4 cannot tell a provoked script error from a real one. Suite.run() can, and fails on the latter.
func before():
	ProjectSettings.set_setting(GdUnitSettings.REPORT_SCRIPT_ERRORS, false)


func every_test() -> Array:
	return Suite.find("res://tests/engine").map(func(test): return [test])


@warning_ignore("unused_parameter")
func test_loam(test: String, test_parameters := every_test()):  # gdlint:ignore=unused-argument
	assert_array(await Suite.run(get_tree(), test)).is_empty()
