motto: ENC[AES256_GCM,data:goG6N2m4kRk1hSbkMsTr24dlqEOn,iv:N9LNjogvUkdqfU4ZYKt8MPOzGu1VZy/2GkF+dyk2W88=,tag:W1rOufOA25Hp1gBIXwktIg==,type:str]
spare: ENC[AES256_GCM,data:lW8f79g1DGdyx2xPNd+PeChh354=,iv:vY97t3AtszDMAeKE32dEjmu7akrtsGO4DlQqCdKaGqQ=,tag:vCDFih5v+1YmUgZzy3t/nQ==,type:str]
sops:
  age:
    - recipient: age1zvkyg2lqzraa2lnjvqej32nkuu0ues2s82hzrye869xeexvn73equnujwj
      enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBpUWR6TEhBdnJpcVdLZC9a
        UkM2amlnbFlxNXZBUDNVcjREbnBMNWw3QUE0CjZnUUNGeXRqT2NRRFR2QWg5QjFJ
        Wmh4SWtRTlZJYncrRDZaeUp1cHVzRUUKLS0tIENrRnl2MG9weG9KNlU2WXRsTVo5
        YUJnbzk1TmZqcXRSdjJiOHJsWVpVdjAKVmFzluA8syTSNESbPL5x74KRdNtE7b/H
        2SlhGSetj/IShk6bOhgEQiI672byxawoN7f/sSQQc+KYiULK467Jvw==
        -----END AGE ENCRYPTED FILE-----
  lastmodified: "2025-01-01T00:00:00Z"
  mac: ENC[AES256_GCM,data:pXxwv1ppTA4tdNdN7khrRXiV6MkWp6bjX9FZzO3fEqVExG+pM1X/4ovWsM6Xg8HnebuSxIHyHXjRfUvdpr9ldVKfyRRb4GzbCl3iGq3YUZdiRJmWLszg9j+irIVlyjcTSTxyzXOcNM4PW0tvH9aF3NqGPL2ccgWnMgc4icpxSI0=,iv:itQ8BtuSmAKvHkdjA3Uepas+W5/2Pdlf8Ypg5JcP2vA=,tag:H5igm/ILzNygUD8LRFBAUg==,type:str]
  unencrypted_suffix: _unencrypted
  version: 3.9.0
