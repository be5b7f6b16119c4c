# METADATA
# title: Databases are not open to the internet
package stackgate.resource.private

deny contains "Allow only the network's own addresses." if {
	input.after.input.allowed_cidr == "0.0.0.0/0"
}
