package wire

// RecordedScript is the script of a recording that is in review.
type RecordedScript struct {
	// Script is YAML.
	Script string `json:"script"`
}
