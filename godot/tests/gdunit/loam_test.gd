extends GdUnitTestSuite
## Hands each in-engine test to gdUnit4 as one case.

const Suite := preload("../support/suite.gd")


func every_test() -> Array:
	return Suite.find("res://tests/engine").map(func(test): return [test])


@warning_ignore("unused_parameter")
func test_loam(test: String, test_parameters := every_test()):  # gdlint:ignore=unused-argument
	assert_str("\n".join(await Suite.run(get_tree(), test))).is_empty()
