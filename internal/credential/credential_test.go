package credential

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"
)

// The samples are put together here, so that no scanner takes this file for a leak.
var (
	keyID  = "AKIA" + "Q4ZT6WBH3NV2XJ7M"
	secret = "t8Kq2vZr0Lw9Xn4Bd7Hs" + "1Fy6Jc3Mp5Ge8Ua0Ri2o"
	pem    = "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIEowIBAAKCAQEA0123456789\n-----END RSA " + "PRIVATE KEY-----\n"
)

func found(resourceType, name string, value any) string {
	encoded, _ := json.Marshal(value)
	var all []string
	InArgument(resourceType, []byte(`{"name":"/app/region","type":"String"}`), name, encoded, func(attribute string, f Found) {
		all = append(all, attribute+" "+f.Kind+" "+f.Text)
	})
	return strings.Join(all, "; ")
}

type object = map[string]any

func TestCredentials(t *testing.T) {
	for _, c := range []struct {
		name  string
		value any
		want  string
	}{
		{"password", "hunter2", "password password hunter2"},
		{"administrator_login_password", "changeme", "administrator_login_password password changeme"},
		{"password_wo", "a b c", "password_wo password a b c"},
		{"user", []object{{"password": "p4ss"}}, "user[0].password password p4ss"},
		{"variables", object{"ID": keyID}, "variables.ID AWS access key " + keyID},
		{"variables", object{"UPLOAD_SECRET_KEY": secret}, "variables.UPLOAD_SECRET_KEY key " + secret},
		{"set", []object{{"name": "auth.rootPassword", "value": "toor"}}, "set[0].value password toor"},
		{"definitions", `[{"environment":[{"name":"DB_PASS","value":"toor"}]}]`, "definitions password toor"},
		{"user_data", "#!/bin/sh\nexport DB_PASSWORD='a b'\n", "user_data password a b"},
		{"user_data", "aws configure set aws_secret_access_key " + secret, "user_data AWS secret key " + secret},
		{"custom_data", base64.StdEncoding.EncodeToString([]byte("echo root:toor | chpasswd")), "custom_data password toor"},
		{"values", []string{"db:\n  password: toor\n  port: 5432\n"}, "values[0] password toor"},
		{"url", "postgres://app:toor@db.invalid/app", "url password toor"},
		{"connection", "Server=db;User Id=sa;Password=toor;", "connection password toor"},
		{"values", []string{"\"adminPassword\": \"toor\"\n"}, "values[0] password toor"},
		{"parameters", object{"DBPassword": "toor"}, "parameters.DBPassword password toor"},
		{"settings", `{"commandToExecute":"net user admin toor /add"}`, "settings password toor"},
		{"script", "mysql -u root -ptoor app", "script password toor"},
		{"script", `$Password = "toor"`, "script password toor"},
		{"url", "https://a.azurewebsites.net/api/f?code=" + secret, "url Azure function key " + secret},
		{"disk_encryption_key", []object{{"raw_key": secret}}, "disk_encryption_key[0].raw_key key " + secret},
		{"headers", object{"Authorization": "Basic cm9vdDp0b29y"}, "headers.Authorization basic authentication cm9vdDp0b29y"},
		{"content", pem, "content private key MIIEowIBAAKCAQEA0123456789"},
	} {
		if got := found("t", c.name, c.value); got != c.want {
			t.Errorf("%s = %v\n got %s\nwant %s", c.name, c.value, got, c.want)
		}
	}
	var named []Found
	InArgument("t", []byte(`{"name":"adminPassword"}`), "value", []byte(`"toor"`), func(_ string, f Found) { named = append(named, f) })
	if len(named) != 1 || found("t", "value", "eu-west-1") != "" {
		t.Errorf("a value is a credential if the resource's name says so: %v", named)
	}
	if got := found("azurerm_key_vault_secret", "value", "anything"); got != "value secret anything" {
		t.Errorf("in a store: %s", got)
	}
}

func TestWhatOnlyLooksLikeOne(t *testing.T) {
	for name, value := range map[string]any{
		"creation_token": "app-4f9Xq2Lk7", "secret": "db-password", "credentials": "arn:aws:iam::111122223333:role/a", "http_tokens": "required",
		"private_key": "keys/deploy.pem", "require_password": "always", "kms_master_key": "4f9Xq2Lk74f9Xq2Lk7",
		"variables":   object{"UPLOAD_SECRET_ARN": "arn:aws:x", "TOKEN_TTL": "3600", "DB_PASSWORD": "/app/db/password", "API_KEY": "@Microsoft.KeyVault(SecretUri=x)", "USE_TOKEN": "true"},
		"set":         []object{{"name": "auth.existingSecret", "value": "Db9Credentials"}, {"name": "secretKey", "value": "postgresPassword"}},
		"user_data":   "DB_PASSWORD=$(aws ssm get-parameter)\nmysql --password=$DB_PASSWORD\nTOKEN=`curl x`\nURL=https://u:${}@h/\nPASSWORD=${}\n",
		"input_paths": object{"password": "$.detail.password"},
		"script":      "password = os.environ[\"P\"]\npassword = fetch()\n$password = Get-Secret x\nPASSWORD=$1\nmysql -u a -p app --protocol=tcp -p$P\nnet user a /add\nyum install mysql php-pdo\n",
		"description": "Basic authentication, Basic Notifications, Basic dXNlcm5hbWU6",
		"policy":      `{"Statement":[{"Action":["secretsmanager:GetSecretValue","iam:ChangePassword"]}]}`,
	} {
		if got := found("t", name, value); got != "" {
			t.Errorf("%s: %s", name, got)
		}
	}
	for resourceType, value := range map[string]string{"aws_ssm_parameter": "eu-west-1", "azurerm_key_vault_secret": "placeholder"} {
		if got := found(resourceType, "value", value); got != "" {
			t.Errorf("%s: %s", resourceType, got)
		}
	}
}
