package field

import "testing"

func TestWhatCountsAsReformatted(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"5551234567", "(555) 123-4567"}: true, {"555-123-4567", "5551234567"}: true, {"5551234567", "+1 (555) 123-4567"}: true,
		{"de89370400", "DE89 3704 00"}: true, {"1234.5", "$1,234.50"}: true, {"2.5", "2,50 €"}: true, {"1229", "12/29"}: true,
		{"", "(___) ___"}: true, {" ann ", "ann"}: true,
		{"12.50", "1250"}: false, {"1250", "12.50"}: false, {"-5", "5"}: false, {"0.125", "125"}: false, {"007", "7"}: false,
		{"a.b@c.org", "ab@c.org"}: false, {"12345", "123"}: false, {"Ann", "Annabel"}: false, {"A5", "B5"}: false, {"?!", ""}: false, {"", "old"}: false,
	} {
		if got := IsReformatted(pair[0], pair[1]); got != want {
			t.Errorf("%q held as %q: got %t", pair[0], pair[1], got)
		}
	}
}
