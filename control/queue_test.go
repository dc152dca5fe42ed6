package control

import (
	"slices"
	"testing"
)

func TestATicketThatWaitsForAClaimLetsOthersPass(t *testing.T) {
	queue := NewQueue(2)
	first, second, third, fourth := queue.Join("work"), queue.Join("work"), queue.Join("home"), queue.Join()
	if !first.Holds() || second.Holds() || !third.Holds() || fourth.Holds() {
		t.Fatal("only the first and the third should hold a lease")
	}
	if holders, claim := second.Blockers(); !slices.Equal(holders, []*Ticket{first}) || claim != "work" {
		t.Errorf("the second waits for %d holders and the claim %q", len(holders), claim)
	}
	if holders, claim := fourth.Blockers(); len(holders) != 2 || claim != "" {
		t.Errorf("the fourth waits for %d holders and the claim %q", len(holders), claim)
	}
	first.Leave()
	if !second.Holds() || fourth.Holds() {
		t.Error("the second should have kept its place")
	}
}
