package maven

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

func pom(body string) string { return "<project><artifactId>shop</artifactId>" + body + "</project>" }

func plugin(name, body string) string {
	return "<build><plugins><plugin><artifactId>" + name + "</artifactId>" + body + "</plugin></plugins></build>"
}

func dependency(name, body string) string {
	return "<dependencies><dependency><artifactId>" + name + "</artifactId>" + body + "</dependency></dependencies>"
}

func TestTestsAreGraftedWithoutTheCode(t *testing.T) {
	const excludes = "<configuration><excludes><exclude>CartTest</exclude></excludes></configuration>"
	const versioned = "<version>${a.version}</version><scope>test</scope>"
	for name, test := range map[string]struct{ into, from, want string }{
		"an exclusion goes": {
			plugin("maven-surefire-plugin", excludes), plugin("maven-surefire-plugin", ""), plugin("maven-surefire-plugin", ""),
		},
		"an exclusion comes":       {"", plugin("maven-surefire-plugin", excludes), plugin("maven-surefire-plugin", excludes)},
		"a skip goes":              {"<properties><skipTests>true</skipTests><v>2</v></properties>", "", "<properties><v>2</v></properties>"},
		"the code's library stays": {dependency("guava", ""), dependency("gson", ""), dependency("guava", "")},
		"a test's library comes": {
			"<dependencies/>",
			"<properties><a.version>1</a.version></properties>" + dependency("a", versioned),
			dependency("a", versioned) + "<properties><a.version>1</a.version></properties>",
		},
		"a profile's skip goes": {
			"<profiles><profile><id>p</id><properties><maven.test.skip>true</maven.test.skip></properties></profile></profiles>",
			"",
			"<profiles><profile><id>p</id><properties></properties></profile></profiles>",
		},
	} {
		got, configures := settings(pomFile, []byte(pom(test.into)), []byte(pom(test.from)))
		assert.True(t, configures, name)
		assert.Equal(t, pom(test.want), string(got), name)
	}
}

func TestAPOMWithTheSameTestsIsLeftAsItIs(t *testing.T) {
	const prolog = "\ufeff<?xml version='1.0' encoding='ISO-8859-1'?>\r\n<!-- Stra\xdfe -->\r\n"
	into := prolog + pom("<name>&oslash;</name><version>2</version><modules/>")
	got, _ := settings(pomFile, []byte(into), []byte(pom("<version>1</version>")))
	assert.Equal(t, into, string(got))
	assert.Equal(t, "2", parseXML(into).value("project", "version"))
}

func TestTheProbeHasCoordinatesAndNoCode(t *testing.T) {
	repository := func(host string) string {
		return "<repositories><repository><id>r</id><url>https://" + host + "/</url></repository></repositories>"
	}
	base := fixture.Files{pomFile: pom(repository("base.example"))}
	tree := fixture.Files{pomFile: pom(repository("candidate.example") +
		"<properties><lang>3.1</lang><jvm>script</jvm><a.version>; script</a.version></properties>" +
		dependency("commons-lang3", "<version>${lang}</version>") +
		plugin("exec-maven-plugin", "<version>3</version><extensions>true</extensions>"+
			"<executions>script</executions><configuration>script</configuration>"))}
	p := newProbe(base.Tree(), tree.Tree(), ".")
	written := p.files()[probeFolder+"/"+pomFile]
	for _, kept := range []string{"commons-lang3", "<lang>3.1</lang>", "base.example", "exec-maven-plugin"} {
		assert.Contains(t, written, kept)
	}
	assert.NotRegexp(t, "script|candidate|extensions", written)
	require.Len(t, p.changedPlugins(), 1)
	assert.Equal(t, "org.apache.maven.plugins:exec-maven-plugin", p.changedPlugins()[0].coordinates)
}

func TestTheUsersMirrorsComeWithoutCredentials(t *testing.T) {
	t.Setenv("HOME", fixture.Dir(t, fixture.Files{".m2/settings.xml": `<settings>
		<servers><server><id>m</id><password>secret</password></server>
		<server><id>granted</id><username>${env.U}</username><password>${env.P}</password></server></servers>
		<mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf><url>https://me:secret@mirror.example/a@b</url></mirror></mirrors>
		<proxies><proxy><host>proxy.example</host><password>secret</password></proxy></proxies>
		<profiles><profile><id>p</id><properties><key>secret</key></properties></profile></profiles>
		<activeProfiles><activeProfile>p</activeProfile></activeProfiles>
	</settings>`}))
	kept := userSettings(tools{mavenHome: t.TempDir()})
	assert.NotContains(t, kept.String(), "secret")
	assert.Equal(t, "granted", kept.value("servers", "server", "id"))
	assert.Equal(t, "https://mirror.example/a@b", kept.value("mirrors", "mirror", "url"))
	assert.NotContains(t, kept.String(), "proxy.example", "the only proxy that a sandbox can reach is Pawl's")
	assert.Equal(t, "!pawl-user-repository,*", withRepository(kept, "/r").value("mirrors", "mirror", "mirrorOf"))
}

func TestARecipesCommand(t *testing.T) {
	files := fixture.Files{pomFile: pom("")}.Tree()
	for written, want := range map[string]string{
		"":                       "mvn|test",
		"./mvnw install -P slow": "mvn|verify|-P|slow",
		"mvn test -Dx=$HOME":     "sh|-c|mvn test -Dx=$HOME",
		"TZ=UTC mvn test":        "sh|-c|TZ=UTC mvn test",
		"mvn test && ./smoke":    "sh|-c|mvn test && ./smoke",
	} {
		assert.Equal(t, want, strings.Join(command(files, ".", contracts.Recipe{Test: written}), "|"))
	}
}

func newRun(t *testing.T, files fixture.Files) *run {
	t.Helper()
	site := domain.Site{Root: "/w", Paths: files.Tree().Paths, Files: openRoot(t, fixture.Dir(t, files))}
	r := &run{Reading: language.Reading{Site: site, Check: newCheck(".", []string{"mvn", "test"}), Dialect: dialect, Undeclared: undeclared}}
	r.modules = readModules(files.Tree().Text, ".")
	return r
}

func TestAFailedBuildBlocksItsModuleAndThoseAfterIt(t *testing.T) {
	r := newRun(t, fixture.Files{
		pomFile:                     pom("<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>"),
		"core/" + pomFile:           "<project><artifactId>core</artifactId></project>",
		"app/" + pomFile:            "<project><artifactId>app</artifactId></project>",
		"core/src/main/java/A.java": "class A {\n  int total() {\n    return tax(); }\n}\n",
		"app/src/test/java/B.java":  "",
	})
	log := newBuildLog(r)
	for line := range strings.Lines(`[INFO] --- maven-compiler-plugin:3.11.0:compile (default-compile) @ core ---
[ERROR] /w/core/src/main/java/A.java:[3,12] cannot find symbol
  symbol:   method tax()
  location: class A
[ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.11.0:compile ` +
		`(default-compile) on project core: Compilation failure
[ERROR] /w/core/src/main/java/A.java:[3,12] cannot find symbol
[ERROR]   symbol:   method tax()
`) {
		log.take(line)
	}
	r.conclude(log, domain.Output{ExitCode: 1})
	assert.Equal(t, []contracts.Diagnostic{{
		Class: language.Type, Unit: "core", Path: "core/src/main/java/A.java", Line: 3, Symbol: "total",
		Message: "cannot find symbol: method tax()", Detail: "location: class A", Missing: "tax",
	}}, r.Diagnostics)
	assert.Equal(t, []contracts.Unit{
		{ID: "maven:shop"},
		{ID: "core", BlockedAt: atCompile},
		{ID: "app", BlockedAt: atStart, Unlisted: true, Files: []string{"app/src/test/java/B.java"}},
	}, r.Units)
}

func TestEachCaseOfAReportIsCountedAndPlaced(t *testing.T) {
	r := newRun(t, fixture.Files{
		pomFile:                            pom(""),
		"src/test/java/shop/CartTest.java": "class CartTest extends Base {\n  @Test void total(int n) { check(42); }\n}\n",
		"src/test/java/shop/Base.java":     "class Base {\n\n  @Test void inherited() {}\n}\n",
		"target/surefire-reports/TEST-shop.CartTest.xml": `<testsuite>
			<testcase classname="shop.CartTest" name="total(int)[1]"/>
			<testcase classname="shop.CartTest" name="total[Cart@1b2c3d4e]"/>
			<testcase classname="shop.CartTest" name="total[Cart@5f6a7b8c]"><failure>no` + "\x00" + `</failure></testcase>
			<testcase classname="shop.CartTest" name="inherited"/></testsuite>`,
		"target/test-classes/TEST-data.xml": `<testsuite><testcase name="data"/></testsuite>`,
	})
	r.readReports(r.modules[0], r.reports(r.modules[0]))
	var described []string
	for _, test := range r.Tests {
		if !test.Group {
			described = append(described, fmt.Sprint(test.ID, " ", test.Status, " ", test.Path, ":", test.Line))
		}
		assert.Equal(t, "shop.CartTest", classOfID(test.ID))
	}
	assert.Equal(t, []string{
		"shop.CartTest.total(int)[1] passed src/test/java/shop/CartTest.java:2",
		"shop.CartTest.total[Cart@] passed src/test/java/shop/CartTest.java:2",
		"shop.CartTest.total[Cart@]#2 failed src/test/java/shop/CartTest.java:2",
		"shop.CartTest.inherited passed src/test/java/shop/Base.java:3",
	}, described)
	assert.True(t, r.Tests[0].Body.Has("42"))
}

func TestAPlantedTestIsChosenAsItsNeighbourIs(t *testing.T) {
	const text = "import org.junit.jupiter.api.*;\n" +
		"class T {\n  @Nested class N {\n    @Tag(\"fast\") @Test\n    void a() { b(\"}\"); }\n  }\n}\n"
	plant := sense.NewPlant("")
	got, planted := withPlant(dialect.Parse(text), strings.Index(text, "a()"), plant.Name)
	require.True(t, planted)
	assert.Regexp(t, `b\("}"\); }\n@Tag\("fast"\)@org.junit.jupiter.api.Test void `+plant.Name+`.*\n  }\n}`, got)
}
