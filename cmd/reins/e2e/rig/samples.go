package rig

import (
	"slices"
	"testing"
	"time"
)

// Samples is a figure measured many times.
type Samples []float64

// AddTime adds one in milliseconds.
func (s *Samples) AddTime(d time.Duration) {
	*s = append(*s, float64(max(d, 0))/float64(time.Millisecond))
}

// Percentile is by nearest rank.
func (s Samples) Percentile(p int) float64 {
	return slices.Sorted(slices.Values(s))[(len(s)*p+99)/100-1]
}

// Report gives the median and the 99th percentile.
func (s Samples) Report(b *testing.B, name string) {
	b.ReportMetric(s.Percentile(50), name+"-p50")
	b.ReportMetric(s.Percentile(99), name+"-p99")
	b.ReportMetric(0, "ns/op")
}
