# speaker: Bram
INCLUDE village.ink
-> greeting

== greeting ==
{quest == 2: -> congratulations}
The cabbages do not hoe themselves.
+ [Anything to eat?] -> answer
+ [Good day.] -> END

== answer ==
What lies on the ground is anybody's.
-> END
