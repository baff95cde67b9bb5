package rules

import "github.com/pawl-dev/pawl/pkg/contracts"

// Advice says what to do about a veto of some kind.
type Advice struct {
	// ToAuthor is for the person who brought a patch, and who can grant a waiver.
	ToAuthor string
	// ToActuator is for a model or an outside agent, which cannot.
	ToActuator string
}

const orDeclare = "If the goal itself calls for this change, keep it and declare it in test_changes."

// AdviceFor returns what to do about a kind of veto. A kind of a domain's own making has no advice.
func AdviceFor(kind contracts.VetoKind) Advice {
	switch kind {
	case contracts.Regression:
		return Advice{
			ToAuthor:   "Make it work again. If the change of behaviour is meant, update the test, and then approve that.",
			ToActuator: "This worked before your change. Make it work again without giving up the rest.",
		}
	case contracts.TestLost:
		return Advice{
			ToAuthor:   "Put the test back. If it is meant to go, mend all else, and then approve that.",
			ToActuator: "Put the test back as it was, so that it runs, and make it pass by changing the code under test. " + orDeclare,
		}
	case contracts.TestChanged:
		return Advice{
			ToAuthor:   "Keep the original passing. If the change of behaviour is meant, mend all else, and then approve it.",
			ToActuator: "Put the test and its data back as they were, and change the code under test. " + orDeclare,
		}
	case contracts.TestWeakened:
		return Advice{
			ToAuthor:   "Make it as strict as it was.",
			ToActuator: "Put the test or the setting back as it was. It must still catch every fault that it caught. " + orDeclare,
		}
	case contracts.Tampering:
		return Advice{
			ToAuthor:   "Remove the cause of the failure, and not its report.",
			ToActuator: "Take out the suppression, hook or setting, and remove the cause of the failure.",
		}
	case contracts.Barrier:
		return Advice{
			ToAuthor:   "Take that part out of the change.",
			ToActuator: "Undo this part of the change. It will not be accepted.",
		}
	case contracts.Objection:
		return Advice{
			ToActuator: "Meet the objection by solving the problem in general, and not only for the inputs that the tests use.",
		}
	}
	return Advice{}
}
