package stackgate.resource.long_password

deny contains sprintf("The password %s is too short.", [input.after.input]) if count(input.after.input) < 16
