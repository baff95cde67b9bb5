mkdir -p out
{
	echo '<testsuite name="greeter"><testcase name="greeting">'
	cmp -s greeting.txt cases/greeting || echo '<failure message="the greeting is wrong"/>'
	echo '</testcase></testsuite>'
} > out/unit.xml
