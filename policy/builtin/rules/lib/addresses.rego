# Judges address ranges by what they cover. "The internet" is as many public addresses as an IPv4 /8 or an IPv6 /16
# has.
package stackgate.lib.builtin.addresses

enough := 16777216

# Azure's names for it. Anyone can rent an address in AzureCloud.
names := {"*", "/0", "any", "azurecloud", "internet"}

unroutable := [
	"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16",
	"198.18.0.0/15", "224.0.0.0/3", "::/8", "fc00::/6",
]

# internet reports whether a list of ranges admits it. One wide range settles that, whatever the others turn out to be.
internet(ranges) if {
	some range in ranges
	public(range)
	size(range) >= enough
}

internet(ranges) if {
	count(ranges) > 1
	sum([size(merged) | some merged in net.cidr_merge([range | some range in ranges; public(range)])]) >= enough
}

internet(ranges) if {
	some range in ranges
	not narrow(range)
	lower(range) in names
}

public(range) if {
	not narrow(range)
	net.cidr_is_valid(range)
	not private(range, range)
}

# narrow decides a range of which only a part is known, such as "${address}/32".
narrow(range) if endswith(range, "/32")

narrow(range) if endswith(range, "/128")

narrow(range) if startswith(range, "10.")

private(first, last) if {
	some block in unroutable
	net.cidr_contains(block, first)
	net.cidr_contains(block, last)
}

size(range) := bits.lsh(1, max([0, 40 - to_number(split(range, "/")[1])])) if {
	contains(range, ":")
} else := bits.lsh(1, 32 - to_number(split(range, "/")[1]))

# internet_between takes a range as its first and last IPv4 address.
internet_between(first, last) if {
	first != last
	(number(last) - number(first)) + 1 >= enough
	not private(first, last)
}

number(address) := sum([bits.lsh(to_number(part), 24 - (8 * i)) | some i, part in split(address, ".")]) if {
	not contains(address, ":")
	net.cidr_is_valid(concat("/", [address, "32"]))
}
