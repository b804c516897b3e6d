# speaker: Greta
-> greeting

== greeting ==
Washing by day, surgery by appointment. Same soap.
+ [We need an operation. # event: surgery] -> END
+ [What can you fit?] -> parts
+ [We are fine as we are.] -> END

== parts ==
Anything that beats. They say that there is a piston heart in the plant's pump room.
-> greeting
