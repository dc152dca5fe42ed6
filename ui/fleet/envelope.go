package fleet

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hpke"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/klauspost/compress/flate"

	"reins/agent/planner/script"
	"reins/store/config"
)

const (
	keyFile = "fleet-key"
	// largestContent bounds what an envelope may unpack to. JSON can spend six bytes on one character.
	largestContent = 6 * (script.MaxBytes + script.MaxRowBytes)
)

var kem = hpke.DHKEM(ecdh.X25519())

// publicKey is what a member's heartbeat tells, where the server vouches for its name.
type publicKey []byte

// keyPair is a member's own. Its private half never leaves the home.
type keyPair struct {
	private hpke.PrivateKey
	public  publicKey
}

// loadKeyPair makes one if the home has none.
func loadKeyPair(home config.Home) (keyPair, error) {
	path := home.Path(keyFile)
	seed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		seed = newSecretKey()
		err = config.WriteFile(path, seed)
	}
	if err != nil {
		return keyPair{}, err
	}
	private, err := kem.NewPrivateKey(seed)
	if err != nil {
		return keyPair{}, fmt.Errorf("%s is damaged: delete it, and reins makes a new one", path)
	}
	return keyPair{private: private, public: private.PublicKey().Bytes()}, nil
}

func newSecretKey() []byte {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	return key
}

// envelope is a value that the server may store, as only some members can read it.
// It is sealed for a purpose, so that it cannot be passed off as part of another task.
type envelope struct {
	// Data is the value's JSON, compressed to make up for the base64 around it, and encrypted with its sealer's key.
	Data []byte `json:"data"`
	// Keys has that key for each reader by name, encrypted to the reader's public key.
	Keys map[string][]byte `json:"keys"`
}

// sealer seals values for one purpose and one set of readers. They all get the same key, as wrapping one is most of the work.
type sealer struct {
	purpose string
	aead    cipher.AEAD
	keys    map[string][]byte

	mu     sync.Mutex
	packer *flate.Writer
}

// newSealer leaves out a reader whose public key is missing or not valid.
func newSealer(purpose string, readers map[string]publicKey) *sealer {
	key := newSecretKey()
	s := &sealer{purpose: purpose, keys: map[string][]byte{}}
	// These fail only for a key's length or a level that does not exist.
	s.aead, _ = newAEAD(key)
	s.packer, _ = flate.NewWriter(nil, flate.HuffmanOnly)
	for name, reader := range readers {
		if wrapped, err := reader.wrap(key, purpose); err == nil {
			s.keys[name] = wrapped
		}
	}
	return s
}

func seal[T any](s *sealer, value T) (*envelope, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var packed bytes.Buffer
	s.packer.Reset(&packed)
	if err := errors.Join(json.NewEncoder(s.packer).Encode(value), s.packer.Close()); err != nil {
		return nil, err
	}
	return &envelope{Data: s.aead.Seal(nil, nil, packed.Bytes(), []byte(s.purpose)), Keys: s.keys}, nil
}

// unseal reads an envelope's data with the one of its keys that is meant for own.
func unseal[T any](data, wrapped []byte, purpose string, own keyPair) (value T, err error) {
	key, err := own.unwrap(wrapped, purpose)
	if err != nil {
		return value, err
	}
	aead, err := newAEAD(key)
	if err != nil {
		return value, err
	}
	packed, err := aead.Open(nil, nil, data, []byte(purpose))
	if err != nil {
		return value, err
	}
	err = json.NewDecoder(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), largestContent)).Decode(&value)
	return value, err
}

func newAEAD(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (p publicKey) wrap(key []byte, purpose string) ([]byte, error) {
	public, err := kem.NewPublicKey(p)
	if err != nil {
		return nil, err
	}
	return hpke.Seal(public, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(purpose), key)
}

func (k keyPair) unwrap(wrapped []byte, purpose string) ([]byte, error) {
	return hpke.Open(k.private, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(purpose), wrapped)
}
