// kms-plugin SOCKET KEY_FILE: a KMS v2 plugin on upstream's server, whose key is a file's digest.
package main

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"log"
	"os"
	"time"

	"k8s.io/kms/pkg/service"
)

const keyID = "lab"

type vault struct{ cipher.AEAD }

func (v vault) Encrypt(_ context.Context, _ string, data []byte) (*service.EncryptResponse, error) {
	return &service.EncryptResponse{KeyID: keyID, Ciphertext: v.Seal(nil, nil, data, nil)}, nil
}

func (v vault) Decrypt(_ context.Context, _ string, request *service.DecryptRequest) ([]byte, error) {
	return v.Open(nil, nil, request.Ciphertext, nil)
}

func (vault) Status(context.Context) (*service.StatusResponse, error) {
	return &service.StatusResponse{Version: "v2", Healthz: "ok", KeyID: keyID}, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	key := sha256.Sum256(must(os.ReadFile(os.Args[2])))
	sealer := must(cipher.NewGCMWithRandomNonce(must(aes.NewCipher(key[:]))))
	os.Remove(os.Args[1])
	log.Fatal(service.NewGRPCService(os.Args[1], 5*time.Second, vault{sealer}).ListenAndServe())
}
