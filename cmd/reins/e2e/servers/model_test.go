//go:build servers && linux

package servers

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

const (
	dimensions = 32
	// trainedContext is generous, as a token holds two bytes at most.
	trainedContext = 65_536
	lastWords      = "Finished."
)

// Each token has 1 in one dimension, which says what follows it.
const (
	afterOther = iota
	afterOpening
	afterCall
	afterClosing
	afterLastWords
	isResult
	// hasResult is no token's own: the attention sets it once the prompt holds a tool's result.
	hasResult
)

// The format's kinds of token.
const (
	normalToken  = 1
	unknownToken = 2
	controlToken = 3
	phraseToken  = 4
	byteToken    = 6
)

type vector = [dimensions]float32

type token struct {
	text      string
	kind      int32
	dimension int
	// score says how much each dimension speaks for this token as the next.
	score vector
}

// vocabulary begins with the unknown, first and last tokens.
func vocabulary(call string) []token {
	const sure = 2000
	tokens := []token{
		{text: "<unk>", kind: unknownToken},
		{text: "<|im_start|>", kind: controlToken},
		{text: "<|im_end|>", kind: controlToken, score: vector{afterClosing: sure, afterLastWords: sure, hasResult: sure, afterOther: -sure}},
		{text: "<tool_call>", kind: phraseToken, dimension: afterOpening, score: vector{afterOther: sure}},
		{text: "\n" + call + "\n", kind: phraseToken, dimension: afterCall, score: vector{afterOpening: sure}},
		{text: "</tool_call>", kind: phraseToken, dimension: afterClosing, score: vector{afterCall: sure}},
		{text: "<tool_response>", kind: phraseToken, dimension: isResult},
		{text: lastWords, kind: phraseToken, dimension: afterLastWords, score: vector{hasResult: sure}},
		{text: "▁", kind: normalToken},
	}
	for value := range 256 {
		tokens = append(tokens, token{text: fmt.Sprintf("<0x%02X>", value), kind: byteToken})
	}
	// Pairs halve a prompt, and the servers' time grows with the square of its length.
	const common = `abcdefghijklmnopqrstuvwxyz▁":,{}`
	for _, first := range common {
		for _, second := range common {
			tokens = append(tokens, token{text: string(first) + string(second), kind: normalToken})
		}
	}
	return tokens
}

// writeModel writes a model that makes one tool call, and says lastWords once its prompt holds a result.
// call is JSON with a name and arguments.
func writeModel(t *testing.T, call string) (path string) {
	var texts []string
	var kinds []int32
	var embeddings, scores []vector
	for _, token := range vocabulary(call) {
		var embedding vector
		embedding[token.dimension] = 1
		texts, kinds, embeddings, scores = append(texts, token.text), append(kinds, token.kind), append(embeddings, embedding), append(scores, token.score)
	}
	var file gguf
	for key, value := range map[string]any{
		"general.architecture": "llama", "general.file_type": 0, "llama.block_count": 1, "llama.context_length": trainedContext, "llama.vocab_size": len(texts),
		"llama.embedding_length": dimensions, "llama.feed_forward_length": dimensions, "llama.rope.dimension_count": dimensions,
		"llama.attention.head_count": 1, "llama.attention.head_count_kv": 1, "llama.attention.layer_norm_rms_epsilon": float32(1e-5),
		"tokenizer.ggml.model": "llama", "tokenizer.ggml.tokens": texts, "tokenizer.ggml.token_type": kinds, "tokenizer.ggml.scores": make([]float32, len(texts)),
		"tokenizer.ggml.unknown_token_id": 0, "tokenizer.ggml.bos_token_id": 1, "tokenizer.ggml.eos_token_id": 2,
		"tokenizer.ggml.add_bos_token": false, "tokenizer.ggml.add_space_prefix": false, "tokenizer.chat_template": rig.MustRead(t, "testdata/template.jinja"),
	} {
		file.set(key, value)
	}
	file.addTensor("token_embd.weight", embeddings)
	file.addTensor("output.weight", scores)
	addBlock(&file)
	path = filepath.Join(t.TempDir(), "tiny.gguf")
	rig.Must(t, os.WriteFile(path, file.bytes(), 0o600))
	return path
}

// addBlock adds an attention with no queries or keys, which so takes the mean over the whole
// prompt. It enlarges the share of isResult until one such token outweighs all else.
func addBlock(file *gguf) {
	var ones vector
	for i := range ones {
		ones[i] = 1
	}
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		file.addTensor(name+".weight", []vector{ones})
	}
	for _, name := range []string{"attn_q", "attn_k", "ffn_gate", "ffn_up", "ffn_down"} {
		file.addTensor("blk.0."+name+".weight", make([]vector, dimensions))
	}
	values, output := make([]vector, dimensions), make([]vector, dimensions)
	values[0][isResult], output[hasResult][0] = 100, trainedContext/100
	file.addTensor("blk.0.attn_v.weight", values)
	file.addTensor("blk.0.attn_output.weight", output)
}
