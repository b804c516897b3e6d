# speaker: Hob
INCLUDE village.ink
-> greeting

== greeting ==
{quest == 2: -> congratulations}
I can make time stand still!
+ [Go on, then.] -> answer
+ [Good day.] -> END

== answer ==
You do it. Go turn-based, and nothing moves until you do.
-> END
