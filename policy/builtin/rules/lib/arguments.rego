# Reads the arguments that tables name. An argument is written "block.name", and leads through blocks that occur once.
package stackgate.lib.builtin.arguments

# given counts a value that is not known yet, such as the id of a new key, as set.
# Use it only for arguments that the provider never computes: in a saved plan
# with no source, a computed one can be listed as unknown although nobody set it.
given(name) if [name] in input.unknown

# After a refresh, many providers hold "" for a string that is not set.
given(name) if input.after[name] != ""

# given_in is the same for an argument of a block. An empty list is not set.
given_in(block, index, name) if [block, index, name] in input.unknown

given_in(block, index, name) if count(input.after[block][index][name]) > 0

# value is undefined for an argument that is not set.
value(argument) := found if {
	found := object.get(input.after, steps(argument), "")
	found != ""
}

is(argument, wanted) if object.get(input.after, steps(argument), "") == wanted

steps(argument) := array.slice(path, 1, count(path)) if {
	path := [step | some name in split(argument, "."); some step in [0, name]]
}

# finding says which value an argument needs.
finding(problem, argument, wanted) := {
	"msg": sprintf("%s Set %s = %s.", [problem, argument, json.marshal(wanted)]),
	"attribute": replace(argument, ".", "[0]."),
	"set": wanted,
}

# named is a finding that gives only the last part of the argument's name.
named(problem, argument, wanted) := {
	"msg": sprintf("%s Set %s = %s.", [problem, regex.replace(argument, `^.*\.`, ""), json.marshal(wanted)]),
	"attribute": replace(argument, ".", "[0]."),
	"set": wanted,
}

# on is for switches that are written as text.
on(switch) if lower(sprintf("%v", [switch])) in {"1", "on", "true", "y", "yes"}

off(switch) if lower(sprintf("%v", [switch])) in {"0", "disabled", "false", "n", "no", "off"}
