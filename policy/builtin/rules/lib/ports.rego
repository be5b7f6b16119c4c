# The ports that should never face the internet.
package stackgate.lib.builtin.ports

# FTP, SSH, Telnet, Windows RPC, NetBIOS, SNMP, SMB, the Docker API, RDP, VNC, WinRM and the kubelet.
administration := {21, 22, 23, 135, 137, 139, 161, 445, 2375, 2376, 3389, 5900, 5901, 5985, 5986, 10250, 10255}

# SQL Server, Oracle, NFS, ZooKeeper, etcd, MySQL, PostgreSQL, Redshift, Kibana, CouchDB, Redis, Neo4j, Neptune,
# Cassandra, Kafka, Elasticsearch, Memcached, CockroachDB and MongoDB.
database := {
	1433, 1434, 1521, 2049, 2181, 2379, 2380, 3306, 5432, 5439, 5601, 5984, 6379, 7687, 8182,
	9042, 9092, 9200, 9300, 11211, 26257, 27017, 27018,
}

# over gives those of the wanted ports that answer on a protocol. Few do on UDP.
over(protocol, wanted) := wanted if lower(protocol) in {"*", "6", "all", "any", "tcp"}

over(protocol, wanted) := wanted & {137, 161, 1434, 2049, 3389, 11211} if lower(protocol) in {"17", "udp"}

between(low, high, wanted) if {
	some port in wanted
	low <= port
	port <= high
}

# covers reads a port, a range such as "20-25", a list of those with commas, or "*".
covers("*", _)

covers(text, wanted) if {
	some range in split(replace(text, " ", ""), ",")
	regex.match(`^\d+(-\d+)?$`, range)
	ends := [to_number(end) | some end in split(range, "-")]
	between(min(ends), max(ends), wanted)
}
