# speaker: Dov
INCLUDE village.ink
-> greeting

== greeting ==
Gristle makes the best axe grease. Two lumps, and my spare apron is yours.
+ {count("gristle") >= 2} [Here are two.]
    ~ take("gristle", 2)
    ~ give("oiled_apron")
    -> traded
+ [What else do you sell? # event: shop] -> END
+ [We will look out for some.] -> END

== traded ==
Wear it in good fat.
-> END
