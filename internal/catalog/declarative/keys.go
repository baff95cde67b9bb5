package declarative

import "github.com/pawl-dev/pawl/internal/config"

// keys is domain.toml.
type keys struct {
	ID         string   `toml:"id"`
	Version    int      `toml:"version"`
	Completion string   `toml:"completion"`
	Cadence    int      `toml:"cadence"`
	Risky      []string `toml:"risky"`
	TestFiles  []string `toml:"test_files"`

	Detect struct {
		Files      []string `toml:"files"`
		Confidence float64  `toml:"confidence"`
	} `toml:"detect"`
	Energy struct {
		Rho       float64 `toml:"rho"`
		Tolerance float64 `toml:"tolerance"`
		Budget    int     `toml:"budget"`
		Stability string  `toml:"stability"`
	} `toml:"energy"`
	Classes []struct {
		Name          string   `toml:"name"`
		Component     string   `toml:"component"`
		Weight        float64  `toml:"weight"`
		HardThreshold *float64 `toml:"hard_threshold"`
		Direction     string   `toml:"direction"`
	} `toml:"class"`
	Checks  []config.CheckKeys `toml:"check"`
	Barrier struct {
		Protected  []string `toml:"protected"`
		NotClaimed string   `toml:"not_claimed"`
	} `toml:"barrier"`
	Strategies []struct {
		Name        string `toml:"name"`
		Instruction string `toml:"instruction"`
	} `toml:"strategy"`
	Geometry struct {
		Bound float64 `toml:"bound"`
	} `toml:"geometry"`
	Tools []toolKeys `toml:"tool"`

	Planning struct {
		Interpretation string   `toml:"interpretation"`
		Instructions   string   `toml:"instructions"`
		Objectives     []string `toml:"objectives"`
		Replanning     string   `toml:"replanning"`
		Mode           string   `toml:"mode"`
	} `toml:"planning"`
	Capabilities []struct {
		ID          string   `toml:"id"`
		Description string   `toml:"description"`
		Tools       []string `toml:"tools"`
		Mode        string   `toml:"mode"`
		HighRisk    bool     `toml:"high_risk"`
	} `toml:"capability"`
}

type toolKeys struct {
	Name        string `toml:"name"`
	Description string `toml:"description"`
	Command     string `toml:"command"`
	Writes      bool   `toml:"writes"`
	HighRisk    bool   `toml:"high_risk"`
}
